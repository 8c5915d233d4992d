import { MINUTE_MS } from '../../clock.ts';
import type { Verdict } from '../../engine/verdict.ts';
import { acceptanceOf, type KubeletConfig, rejectionOf } from '../../openshift/kubelet-configs.ts';
import {
  CONTROLLER_MANAGER,
  DEFAULT_PROFILE,
  holdsProfile,
  intervalOf,
  type NodeConfig,
  PROFILES,
  type Profile,
} from '../../openshift/latency.ts';
import { type MachineConfig, requireKubeletConf } from '../../openshift/machine-configs.ts';
import { managersOf, nameOf } from '../../openshift/meta.ts';
import { clip } from '../../text.ts';
import { generatedName, TEMPLATE, type Workers } from './observe.ts';
import { verdict } from './reasons.ts';

const PATIENCE_MS = 15 * MINUTE_MS;
const THROUGH_MEDIUM = `Set the profile to ${PROFILES[1].name} or back, and let that roll out first.`;
const RESTART = 'oc delete pod -n openshift-machine-config-operator -l k8s-app=machine-config-controller';

export function frequencyOf(config: MachineConfig): string {
  return requireKubeletConf(config).values.nodeStatusUpdateFrequency;
}

export function hasFrequency(config: MachineConfig, frequency: string): boolean {
  return intervalOf(frequencyOf(config)) === intervalOf(frequency);
}

export function describeFailure(config: KubeletConfig): string {
  return `KubeletConfig ${nameOf(config)} has failed (${clip(rejectionOf(config), 300)}), which stops all rendering for its pools. Correct or delete it.`;
}

/** The frequency that the Machine Config Operator has accepted for this profile, or why it has not. */
export function acceptedFrequency(
  nodeConfig: NodeConfig,
  profile: Profile,
  workers: Workers,
  now: Date,
): string | Verdict {
  const { template, config97, config98 } = workers;
  const isSet = nodeConfig.spec.workerLatencyProfile !== '';
  const pending = (problem: string): Verdict => awaitOperator(problem, profile, workers, setAt(nodeConfig), now);
  if (!template) return pending(`MachineConfig ${TEMPLATE} is missing`);
  const wanted = isSet ? profile.frequency : frequencyOf(template) || DEFAULT_PROFILE.frequency;

  // Up to 4.12 there is no 97 while nothing is set. Ignition 3.2 or older is the nearest sign of such a release.
  if (!config97 && !isSet && template.spec.config.ignition.version < '3.3') return wanted;
  if (!config97) return pending(`MachineConfig ${generatedName(97)} is missing`);

  const applied = PROFILES.find((candidate) => hasFrequency(config97, candidate.frequency));
  if (applied && Math.abs(PROFILES.indexOf(applied) - PROFILES.indexOf(profile)) > 1) {
    const problem = `The profile went from ${applied.name} straight to ${profile.name}, which OpenShift forbids.`;
    return verdict('ActionProhibited', `${problem} ${THROUGH_MEDIUM}`);
  }
  // Two quick edits pass the API server, and reach the 97, but are a jump to this operator.
  const manager = workers.controlPlane.find(({ operand }) => operand === CONTROLLER_MANAGER)?.operator;
  const isRefused = manager?.status.conditions.some(({ reason }) => reason === 'ProfileUpdateProhibited');
  if (
    manager &&
    isRefused &&
    profile !== PROFILES[1] &&
    !holdsProfile(CONTROLLER_MANAGER, manager.spec.observedConfig, profile)
  ) {
    return verdict(
      'ActionProhibited',
      `The KubeControllerManager refuses ${profile.name} as a jump from the profile that it runs. ${THROUGH_MEDIUM}`,
    );
  }
  const stale = [config97, config98].find((config) => config && !hasFrequency(config, wanted));
  if (stale)
    return pending(`MachineConfig ${nameOf(stale)} has ${frequencyOf(stale) || 'no frequency'}, not ${wanted}`);
  // Before 4.16 a 98 is unusual. Those releases generate JSON, where 4.17 and later generate YAML.
  if (!config98 && !requireKubeletConf(config97).text.startsWith('{'))
    return pending(`MachineConfig ${generatedName(98)} is missing`);
  return frequencyOf(config97) || wanted;
}

/** Overdue by the object's own history where it shows one, and otherwise by the ledger's clock. */
export function awaitOperator(
  problem: string,
  profile: Profile,
  workers: Workers,
  since: string | undefined,
  now: Date,
): Verdict {
  const failed = workers.kubeletConfigs.find((config) => acceptanceOf(config) === 'rejected');
  const cure = `${failed ? `${describeFailure(failed)} ` : ''}Restarting the operator's controller makes it generate the config: ${RESTART}`;
  const overdue = verdict(
    'GeneratedConfigOverdue',
    `${problem}, and the profile has stood for over 15 minutes. ${cure}`,
  );
  if (now.getTime() - Date.parse(since ?? '') >= PATIENCE_MS) return overdue;
  const waiting = verdict(
    'GeneratedConfigPending',
    `${problem}. Waiting for the Machine Config Operator to generate it.`,
  );
  return { ...waiting, deadline: { about: profile.name, afterMs: PATIENCE_MS, overdue } };
}

/** No earlier than the profile was last set. Removing the field leaves no time. */
function setAt(nodeConfig: NodeConfig): string | undefined {
  const { generation, creationTimestamp } = nodeConfig.metadata;
  const times = managersOf(nodeConfig, 'workerLatencyProfile').map(({ time }) => time);
  return times.sort().at(-1) ?? (generation === 1 ? creationTimestamp : undefined);
}
