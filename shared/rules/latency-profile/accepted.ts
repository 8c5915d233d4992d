import type { Verdict } from '../../engine/verdict.ts';
import {
  CONTROLLER_MANAGER,
  holdsProfile,
  type NodeConfig,
  PROFILES,
  type Profile,
  stepsBetween,
} from '../../openshift/latency.ts';
import { managersOf } from '../../openshift/meta.ts';
import { generatedName, TEMPLATE } from './config-names.ts';
import { describeWrongFrequency, frequencyAskedBy, frequencyOf, hasFrequency } from './frequency.ts';
import type { Workers } from './observe.ts';
import { verdict } from './reasons.ts';
import { awaitingConfig, waitForGeneratedConfig } from './waits.ts';

const THROUGH_MEDIUM = `Set spec.workerLatencyProfile to ${PROFILES[1].name}, or back to its earlier value, and wait until that has rolled out.`;

/** The frequency that the Machine Config Operator has accepted for this profile, or why it has not. */
export function acceptedFrequency(nodeConfig: NodeConfig, profile: Profile, workers: Workers): string | Verdict {
  const { template, config97 } = workers;
  const isSet = nodeConfig.spec.workerLatencyProfile !== '';
  const awaiting = template ? awaitingConfig(generatedName(97), config97) : awaitingConfig(TEMPLATE, undefined);
  const pending = (problem: string): Verdict =>
    waitForGeneratedConfig(problem, workers, profile.name, { since: setAt(nodeConfig), awaiting });
  if (!template) return pending(`MachineConfig ${TEMPLATE} is missing`);
  const wanted = frequencyAskedBy(nodeConfig, template);

  // Up to 4.12, 97-worker-generated-kubelet does not exist while no profile is set. The best available sign of such a
  // release is Ignition 3.2 or older.
  if (!config97 && !isSet && template.spec.config.ignition.version < '3.3') return wanted;
  if (!config97) return pending(`MachineConfig ${generatedName(97)} is missing`);

  const applied = PROFILES.find((candidate) => hasFrequency(config97, candidate.frequency));
  if (applied && stepsBetween(applied, profile) > 1) {
    const problem = `The worker latency profile was changed from ${applied.name} directly to ${profile.name}. OpenShift does not allow that change in one step.`;
    return verdict('ActionProhibited', `${problem} ${THROUGH_MEDIUM}`);
  }
  // Two quick edits (Default, Medium, Low) are each accepted by the API server and the Machine Config Operator. But the
  // KubeControllerManager's operator may see only the last one, and refuse it as a direct change.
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
      `The KubeControllerManager named cluster refuses the profile ${profile.name}, because it cannot change to that profile in one step from the one that it runs. ${THROUGH_MEDIUM}`,
    );
  }
  // There is no wait for 98-worker-generated-kubelet. It is written seconds later, and any KubeletConfig's
  // MachineConfig overrides it. A repair that waited for it would miss the pool's next render, and cost a second
  // reboot.
  if (hasFrequency(config97, wanted)) return frequencyOf(config97) || wanted;
  return pending(describeWrongFrequency(config97, wanted));
}

/** When the profile was last set, or a later time. Undefined if the field was removed, which leaves no timestamp. */
function setAt(nodeConfig: NodeConfig): string | undefined {
  const { generation, creationTimestamp } = nodeConfig.metadata;
  const times = managersOf(nodeConfig, 'workerLatencyProfile').map(({ time }) => time);
  return times.sort().at(-1) ?? (generation === 1 ? creationTimestamp : undefined);
}
