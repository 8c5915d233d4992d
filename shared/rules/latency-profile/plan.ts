import { ALLOW_ROLLOUT, TARGET_PROFILE } from '../../annotations.ts';
import { noWrites, type Plan } from '../../engine/plan.ts';
import { commonVerdict, type Verdict } from '../../engine/verdict.ts';
import { CLUSTER } from '../../openshift/core.ts';
import { acceptanceOf } from '../../openshift/kubelet-configs.ts';
import {
  CONTROLLER_MANAGER,
  holdsProfile,
  type NodeConfig,
  PROFILES,
  type Profile,
  profileNamed,
  stepsBetween,
} from '../../openshift/latency.ts';
import { managersOf, nameOf } from '../../openshift/meta.ts';
import { quoted } from '../../text.ts';
import {
  describeWrongFrequency,
  frequencyAskedBy,
  frequencyOf,
  generatedName,
  hasFrequency,
  TEMPLATE,
} from './frequency.ts';
import type { Snapshot, Workers } from './observe.ts';
import { repair } from './repair.ts';
import { settled } from './settled.ts';
import { stepTowards, stepUndone } from './step.ts';
import { verdict, words } from './verdicts.ts';
import { awaitingConfig, waitForGeneratedConfig } from './waits.ts';

export function plan({ nodeConfig, workers }: Snapshot): Plan {
  const { name, annotations } = nodeConfig.metadata;
  if (name !== CLUSTER) {
    return noWrites(verdict('ActionProhibited', words.wrongName(name)));
  }
  if (!workers) return noWrites(commonVerdict('NotApplicable', 'There is no MachineConfigPool named worker.'));

  const profileName = nodeConfig.spec.workerLatencyProfile;
  const targetName = annotations[TARGET_PROFILE];
  const profile = profileNamed(profileName);
  const target = PROFILES.find((candidate) => candidate.name === targetName);
  if (!profile) return noWrites(unknownProfile('The field spec.workerLatencyProfile', profileName));
  if (targetName !== undefined && !target)
    return noWrites(unknownProfile(`The annotation ${TARGET_PROFILE}`, targetName));

  const frequency = acceptedFrequency(nodeConfig, profile, workers);
  const undone = target && stepUndone(nodeConfig, profile, target);
  if (typeof frequency !== 'string')
    return noWrites(frequency.reason === 'ActionProhibited' ? frequency : (undone ?? frequency));

  const without99 = workers.kubeletConfigs.find(
    (config) =>
      acceptanceOf(config) === 'accepted' &&
      !config.metadata.deletionTimestamp &&
      !workers.configs99.some(({ owner }) => owner === config),
  );
  if (without99) {
    return noWrites(
      undone ??
        waitForGeneratedConfig(
          words.notGenerated(generatedName(99), nameOf(without99)),
          workers,
          `99 of ${nameOf(without99)}`,
        ),
    );
  }
  // The target annotation allows the reboots of Poolwarden's own steps. It does not cover a profile that someone else
  // sets afterwards.
  const hasConsent = annotations[ALLOW_ROLLOUT] === profile.name || (target !== undefined && !undone);
  const repairs = repair(workers, profile, frequency, hasConsent);
  if (undone) return { steps: repairs?.steps ?? [], verdict: undone };
  return (
    repairs ??
    stepTowards(nodeConfig, workers, profile, frequency, target) ??
    noWrites(settled(workers, profile, frequency))
  );
}

function unknownProfile(where: string, name: string): Verdict {
  const known = PROFILES.map((profile) => profile.name).join(', ');
  return verdict('UnknownProfile', words.unknownProfile(where, name && quoted(name, 100), known));
}

/** The frequency that the Machine Config Operator has accepted for this profile, or why it has not. */
function acceptedFrequency(nodeConfig: NodeConfig, profile: Profile, workers: Workers): string | Verdict {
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
    return verdict('ActionProhibited', words.changedDirectly(applied.name, profile.name));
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
    return verdict('ActionProhibited', words.refusedByManager(profile.name));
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
