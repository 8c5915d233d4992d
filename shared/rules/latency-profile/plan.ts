import { ALLOW_ROLLOUT, TARGET_PROFILE } from '../../annotations.ts';
import { noWrites, type Plan } from '../../engine/plan.ts';
import { commonVerdict, type Verdict } from '../../engine/verdict.ts';
import { CLUSTER } from '../../openshift/core.ts';
import { acceptanceOf } from '../../openshift/kubelet-configs.ts';
import { PROFILES, type Profile, profileNamed } from '../../openshift/latency.ts';
import { nameOf } from '../../openshift/meta.ts';
import { clip, listed } from '../../text.ts';
import { acceptedFrequency, awaitOperator, describeFailure, hasFrequency } from './accepted.ts';
import type { Snapshot, Workers } from './observe.ts';
import { verdict } from './reasons.ts';
import { ownFrequency, repair } from './repair.ts';
import { stepTowards, stepUndone } from './step.ts';

export function plan({ nodeConfig, workers }: Snapshot, now: Date): Plan {
  const { name, annotations } = nodeConfig.metadata;
  if (name !== CLUSTER) {
    return noWrites(
      verdict(
        'ActionProhibited',
        `Only the object named ${CLUSTER} sets a profile. Delete ${name}, and edit that one.`,
      ),
    );
  }
  if (!workers) return noWrites(commonVerdict('NotApplicable', 'There is no MachineConfigPool named worker.'));

  const [profileName, targetName] = [nodeConfig.spec.workerLatencyProfile, annotations[TARGET_PROFILE]];
  const profile = profileNamed(profileName);
  const target = PROFILES.find((candidate) => candidate.name === targetName);
  if (!profile) return noWrites(unknownProfile('spec.workerLatencyProfile', profileName));
  if (targetName !== undefined && !target) return noWrites(unknownProfile(TARGET_PROFILE, targetName));

  const frequency = acceptedFrequency(nodeConfig, profile, workers, now);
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
        awaitOperator(`The 99 of KubeletConfig ${nameOf(without99)} is missing`, profile, workers, undefined, now),
    );
  }
  // A target is consent for the steps that we take, not for where somebody else puts the spec after them.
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
  return verdict('UnknownProfile', `${where} is "${clip(name, 100)}". The profiles are ${known}.`);
}

function settled({ configs99, customPools, kubeletConfigs }: Workers, profile: Profile, frequency: string): Verdict {
  const own = configs99.flatMap(({ owner }, index) => {
    const wins = index === configs99.length - 1 ? 'and wins on the nodes' : 'but a later config wins on the nodes';
    return owner && ownFrequency(owner)
      ? [`KubeletConfig ${nameOf(owner)} sets its own frequency, ${ownFrequency(owner)}, ${wins}.`]
      : [];
  });
  const missing = customPools
    .filter(({ config97 }) => config97 && !hasFrequency(config97, frequency))
    .map(({ pool }) => nameOf(pool));
  const failed = kubeletConfigs.filter((config) => acceptanceOf(config) === 'rejected');
  const message = [
    `${profile.name} (${frequency}) is in every ${own.length > 0 ? 'other ' : ''}kubelet config of pool worker.`,
    ...own,
    ...(missing.length > 0 ? [`OpenShift gives no profile to a custom pool, so ${listed(missing)} misses it.`] : []),
    ...failed.slice(0, 3).map(describeFailure),
  ].join(' ');
  if (own.length > 0) return verdict('OwnFrequency', message);
  if (failed.length > 0) return verdict('RenderingStopped', message);
  return verdict(missing.length > 0 ? 'CustomPoolMissesProfile' : 'ProfileApplied', message);
}
