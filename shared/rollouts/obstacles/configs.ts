import { isDeepStrictEqual } from 'node:util';
import {
  acceptanceOf,
  describeKubeletConfig,
  type KubeletConfig,
  rejectionOf,
  whereToEdit,
  winnerOn,
} from '../../openshift/kubelet-configs.ts';
import { byDottedName } from '../../openshift/kubelet-settings.ts';
import { isAtLeast } from '../../openshift/machine-configs.ts';
import { type KubeObject, nameOf } from '../../openshift/meta.ts';
import { listed, quotedReason, shellWord } from '../../text.ts';
import type { ConfigsOfKind, Health } from '../health.ts';
import type { Blocker, Obstacle, Obstacles } from './obstacle.ts';

/** From 4.14, one config that is failed or unobserved stops all rendering for its pools, and no condition says so. */
export function configsInTheWay(
  { kind: { kind, plural }, configs, gap }: ConfigsOfKind,
  { pool, target }: Health,
): Obstacles {
  const unchecked = `A failed ${kind} would stop a pool from rendering, and that was not checked.`;
  const unseen = gap ? [{ reason: 'NotCollected', kind, name: '', message: `${unchecked} ${gap.message}` }] : [];
  const stopsRendering = !target || isAtLeast(target, 14) !== false;
  const found = configs.flatMap((config: KubeletConfig & KubeObject): Blocker[] => {
    const [name, acceptance] = [nameOf(config), acceptanceOf(config)];
    const effect = stopsRendering
      ? 'Until then no change of any kind is rendered for the pool.'
      : 'Until then it has no effect.';
    const next = `To see it: oc get ${plural} ${shellWord(name)} -o yaml`;
    if (acceptance === 'rejected') {
      const message = `${kind} ${name} has failed (${quotedReason(rejectionOf(config))}). Correct it or delete it. ${effect} ${next}`;
      return [{ reason: 'ConfigFailed', kind, name, brief: `${kind} ${name} has failed`, message }];
    }
    // Among objects written by hand, no status says nothing. Beside a dumped pool, it marks a new manifest.
    const saysNothing = config.mayBeStripped && !pool.metadata.uid && config.status.conditions.length === 0;
    if (acceptance === 'accepted' || saysNothing) return [];
    const message = `The Machine Config Operator has yet to take up ${kind} ${name}. ${effect} ${next}`;
    const wait = { about: `${kind} ${name} ${config.metadata.generation}` };
    return [{ reason: 'ConfigUnobserved', kind, name, brief: `${kind} ${name} is not yet taken up`, message, wait }];
  });
  return stopsRendering ? { blockers: found, warnings: unseen } : { blockers: [], warnings: [...found, ...unseen] };
}

/** KubeletConfigs are never merged: the last one's kubelet.conf replaces that of the others whole. */
export function hiddenKubeletConfigs({ pool, kubeletConfigs: { configs } }: Health): Obstacle[] {
  const winner = winnerOn(pool, configs);
  if (!winner) return [];
  return configs.flatMap((config) => {
    const lost = acceptanceOf(config) === 'rejected' ? [] : settingsLost(config, winner);
    if (lost.length === 0) return [];
    return {
      reason: 'KubeletConfigHidden',
      kind: 'KubeletConfig',
      name: nameOf(config),
      brief: `KubeletConfig ${nameOf(winner)} hides ${nameOf(config)}`,
      message: `${describeKubeletConfig(config)} is hidden by ${describeKubeletConfig(winner)}, so these settings of it do not reach the nodes: ${listed(lost, 10)}. To keep them, put them into ${whereToEdit(winner)}.`,
    };
  });
}

/** These go to a file of their own, which a later KubeletConfig replaces only if it sets one of them too. */
const IN_OWN_FILE = /^systemReserved\.(cpu|memory|ephemeral-storage)$/;

/** The names of the settings that `hidden` makes and that `winner` does not make in the same way. */
export function settingsLost(hidden: KubeletConfig, winner: KubeletConfig): string[] {
  const settingsOf = ({ spec }: KubeletConfig): [string, unknown][] =>
    byDottedName({ ...spec.kubeletConfig, tlsSecurityProfile: spec.tlsSecurityProfile });
  const kept = new Map(settingsOf(winner));
  const replacesOwnFile = [...kept.keys()].some((name) => IN_OWN_FILE.test(name));
  return settingsOf(hidden)
    .filter(
      ([name, value]) => !isDeepStrictEqual(value, kept.get(name)) && (replacesOwnFile || !IN_OWN_FILE.test(name)),
    )
    .map(([name]) => name)
    .sort();
}
