import { ALLOW_ROLLOUT, TARGET_PROFILE } from '../../annotations.ts';
import { intervalOf, PROFILES, type Profile, stepsBetween } from '../../openshift/latency.ts';
import { generatorOf, KUBELET_CONF } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { isCustom, ROLE } from '../../openshift/pools.ts';
import type { SourceConfig } from '../../rollouts/render/source-config.ts';
import { type Consequence, estimated, noted, probablyNoEffect, warned } from '../consequences.ts';
import { type Draft, poolsReachedFrom, winnerOf } from '../draft.ts';
import type { Edit } from '../edits.ts';
import type { Manifest } from '../manifest.ts';
import { kubeletOwnerOf, payloadOfOwner, settingsIn } from './kubelet-file.ts';

/**
 * What a new latency profile, or an annotation that allows its reboot, does to each pool that selects the role
 * `worker`.
 */
export function profileConsequences(
  edit: Edit,
  config: Manifest,
  profile: Profile,
  isNew: boolean,
  draft: Draft,
): Consequence[] {
  const { annotations } = config.metadata;
  const target = PROFILES.find(({ name }) => name === annotations[TARGET_PROFILE]);
  const goal = isNew ? profile : (target ?? profile);
  const hasConsent = annotations[ALLOW_ROLLOUT] === profile.name || !!target;
  const steps = stepsBetween(target ?? profile, profile) + Number(isNew);

  return poolsReachedFrom(['worker'], draft).flatMap((name): Consequence[] => {
    const pool = draft.pools.get(name);
    const winner = pool && winnerOf(KUBELET_CONF, pool, draft.configs);
    const unaffected = `The latency profile ${goal.name} changes nothing in pool ${name}`;
    const spared = (why: string): Consequence[] => [probablyNoEffect(edit, [name], `${unaffected}, because ${why}.`)];
    const owner = winner && kubeletOwnerOf(winner);
    if (isNew && pool && isCustom(pool) && winner?.metadata.labels[ROLE] === 'worker')
      return lossOfInheritance(edit, name, winner);
    const ownSource = winner && whyProfileIsIgnored(winner, draft);
    if (ownSource) return spared(ownSource);
    const running = settingsIn(winner)?.nodeStatusUpdateFrequency;
    if (steps < 2 && typeof running === 'string' && intervalOf(running) === intervalOf(goal.frequency))
      return spared(`the pool's kubelets already report their status every ${goal.frequency}`);

    const message = `The latency profile ${goal.name} sets nodeStatusUpdateFrequency to ${goal.frequency} in kubelet.conf. By default, a change of that file reboots the nodes.${steps > 1 ? ` The profile is reached in ${steps} steps, and each step needs its own reboot.` : ''}`;
    const consent = `The nodes get their kubelet.conf from KubeletConfig ${owner}, and the Machine Config Operator does not update that file for a new latency profile. Poolwarden updates it once you allow the reboot. To allow it, set the annotation ${ALLOW_ROLLOUT}=${profile.name} on nodes.config/cluster.`;
    return [
      estimated(edit, [name], { cost: 'by-policy', cause: KUBELET_CONF }, message),
      ...(owner && !hasConsent ? [warned(edit, [name], 'NeedsConsent', consent)] : []),
    ];
  });
}

function lossOfInheritance(edit: Edit, name: string, winner: SourceConfig): Consequence[] {
  const problem = `Pool ${name} inherits its kubelet.conf from MachineConfig ${nameOf(winner)} of pool worker. On any change of the latency profile, OpenShift generates a separate kubelet MachineConfig for pool ${name}, with the default settings and without the profile.`;
  const effect = 'That can reboot its nodes at once, without any annotation.';
  const loss = `Pool ${name} would lose the kubelet settings that it inherits from pool worker. Pause the pool first with \`poolwarden stop\`, and give it its own KubeletConfig or PerformanceProfile.`;
  return [
    estimated(edit, [name], { cost: 'by-policy', cause: KUBELET_CONF }, `${problem} ${effect}`),
    noted(edit, [name], 'InheritingPool', loss),
  ];
}

/** `winner` is the config from which a pool gets its kubelet.conf. */
function whyProfileIsIgnored(winner: SourceConfig, draft: Draft): string | undefined {
  if (winner.metadata.labels[ROLE] !== 'worker' || !generatorOf(winner))
    return `the pool's kubelet.conf comes from MachineConfig ${nameOf(winner)}`;
  const own = payloadOfOwner(winner, draft)?.nodeStatusUpdateFrequency;
  return own && own !== '0s'
    ? `KubeletConfig ${kubeletOwnerOf(winner)} sets nodeStatusUpdateFrequency itself`
    : undefined;
}
