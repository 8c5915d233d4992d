import type { Verdict } from '../../engine/verdict.ts';
import { CONTROLLER_MANAGER, holdsProfile, type NodeConfig, PROFILES, type Profile } from '../../openshift/latency.ts';
import { managersOf, nameOf } from '../../openshift/meta.ts';
import { frequencyAskedBy, frequencyOf, hasFrequency } from './frequency.ts';
import { generatedName, TEMPLATE, type Workers } from './observe.ts';
import { verdict } from './reasons.ts';
import { waitForGeneratedConfig } from './waits.ts';

const THROUGH_MEDIUM = `Set the profile to ${PROFILES[1].name} or back, and let that roll out first.`;

/** The frequency that the Machine Config Operator has accepted for this profile, or why it has not. */
export function acceptedFrequency(nodeConfig: NodeConfig, profile: Profile, workers: Workers): string | Verdict {
  const { template, config97 } = workers;
  const isSet = nodeConfig.spec.workerLatencyProfile !== '';
  const pending = (problem: string): Verdict =>
    waitForGeneratedConfig(problem, workers, profile.name, setAt(nodeConfig));
  if (!template) return pending(`MachineConfig ${TEMPLATE} is missing`);
  const wanted = frequencyAskedBy(nodeConfig, template);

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
  // The 98 comes seconds after the 97, and loses to any 99. Waiting for it would miss the pool's next render.
  if (hasFrequency(config97, wanted)) return frequencyOf(config97) || wanted;
  return pending(`MachineConfig ${nameOf(config97)} has ${frequencyOf(config97) || 'no frequency'}, not ${wanted}`);
}

/** No earlier than the profile was last set. Removing the field leaves no time. */
function setAt(nodeConfig: NodeConfig): string | undefined {
  const { generation, creationTimestamp } = nodeConfig.metadata;
  const times = managersOf(nodeConfig, 'workerLatencyProfile').map(({ time }) => time);
  return times.sort().at(-1) ?? (generation === 1 ? creationTimestamp : undefined);
}
