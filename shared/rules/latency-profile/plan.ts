import { ALLOW_ROLLOUT, TARGET_PROFILE } from '../../annotations.ts';
import { noWrites, type Plan } from '../../engine/plan.ts';
import { commonVerdict, type Verdict } from '../../engine/verdict.ts';
import { CLUSTER } from '../../openshift/core.ts';
import { acceptanceOf } from '../../openshift/kubelet-configs.ts';
import { PROFILES, profileNamed } from '../../openshift/latency.ts';
import { nameOf } from '../../openshift/meta.ts';
import { quoted } from '../../text.ts';
import { acceptedFrequency } from './accepted.ts';
import { generatedName } from './config-names.ts';
import type { Snapshot } from './observe.ts';
import { verdict } from './reasons.ts';
import { repair } from './repair.ts';
import { settled } from './settled.ts';
import { stepTowards, stepUndone } from './step.ts';
import { waitForGeneratedConfig } from './waits.ts';

export function plan({ nodeConfig, workers }: Snapshot): Plan {
  const { name, annotations } = nodeConfig.metadata;
  if (name !== CLUSTER) {
    return noWrites(
      verdict(
        'ActionProhibited',
        `OpenShift reads the latency profile only from nodes.config/${CLUSTER}. Delete nodes.config/${name}, and set the profile in nodes.config/${CLUSTER}.`,
      ),
    );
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
          `MachineConfig ${generatedName(99)} (perhaps with a number at the end), which KubeletConfig ${nameOf(without99)} should produce, does not exist yet`,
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
  return verdict(
    'UnknownProfile',
    `${where} of nodes.config/${CLUSTER} is "${name && quoted(name, 100)}", which is not a latency profile. Use one of these: ${known}.`,
  );
}
