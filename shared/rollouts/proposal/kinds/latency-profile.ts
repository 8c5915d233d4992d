import { ALLOW_ROLLOUT, TARGET_PROFILE } from '../../../annotations.ts';
import { intervalOf, PROFILES, type Profile } from '../../../openshift/latency.ts';
import { KUBELET_CONF } from '../../../openshift/machine-configs.ts';
import { nameOf } from '../../../openshift/meta.ts';
import { generatorOf } from '../../render/source-config.ts';
import { type Draft, poolsReachedFrom, ROLE, winnerOf } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { estimated, type Finding, noted } from '../findings.ts';
import type { Manifest } from '../manifest.ts';
import { kubeletOwnerOf, payloadOfOwner, settingsIn } from './kubelet-file.ts';

/** What a new profile, or a new consent to one, does to each pool that takes the kubelet.conf of `worker`. */
export function profileFindings(
  edit: Edit,
  config: Manifest,
  profile: Profile,
  isNew: boolean,
  draft: Draft,
): Finding[] {
  const { annotations } = config.metadata;
  const target = PROFILES.find(({ name }) => name === annotations[TARGET_PROFILE]);
  const goal = isNew ? profile : (target ?? profile);
  const hasConsent = annotations[ALLOW_ROLLOUT] === profile.name || !!target;
  const steps = Math.abs(PROFILES.indexOf(target ?? profile) - PROFILES.indexOf(profile)) + Number(isNew);

  return poolsReachedFrom(['worker'], draft).flatMap((name): Finding[] => {
    const pool = draft.pools.get(name);
    const winner = pool && winnerOf(KUBELET_CONF, pool, draft.configs);
    const spared = (why: string): Finding[] => [
      {
        ...noted(edit, [name], 'NoEffect', `${goal.name} changes nothing in pool ${name}, as ${why}.`),
        isInexact: true,
      },
    ];
    const owner = winner && kubeletOwnerOf(winner);
    if (winner && (winner.metadata.labels[ROLE] !== 'worker' || !generatorOf(winner)))
      return spared(`its kubelet.conf comes from MachineConfig ${nameOf(winner)}`);
    const own = winner && payloadOfOwner(winner, draft)?.nodeStatusUpdateFrequency;
    if (own && own !== '0s') return spared(`KubeletConfig ${owner} sets nodeStatusUpdateFrequency itself`);
    const running = settingsIn(winner)?.nodeStatusUpdateFrequency;
    if (steps < 2 && typeof running === 'string' && intervalOf(running) === intervalOf(goal.frequency))
      return spared(`its kubelets already report every ${goal.frequency}`);

    const message = `${goal.name} sets nodeStatusUpdateFrequency to ${goal.frequency} in kubelet.conf, which by default reboots the nodes${steps > 1 ? `, once for each of ${steps} steps` : ''}.`;
    const consent = `The operator does not bring the profile into the kubelet.conf of KubeletConfig ${owner}. Poolwarden does, once you allow the reboot with the annotation ${ALLOW_ROLLOUT}=${profile.name} on nodes.config/cluster.`;
    return [
      estimated(edit, [name], { cost: 'by-policy', cause: KUBELET_CONF }, message),
      ...(owner && !hasConsent ? [noted(edit, [name], 'NeedsConsent', consent)] : []),
    ];
  });
}
