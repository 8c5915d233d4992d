import { type KubeObject, nameOf } from '../openshift/meta.ts';
import { ROLE } from '../openshift/pools.ts';
import { inRelease } from '../openshift/release-table.ts';

/**
 * Sorts a pool's MachineConfigs in the order in which the operator merges them, for the release of `rendered`. A later
 * MachineConfig overrides an earlier one.
 */
export function inMergeOrder<T extends KubeObject>(sources: T[], rendered: KubeObject): T[] {
  const putsWorkerFirst = inRelease(rendered, 'mergesWorkerFirst') !== false;
  const place = (source: T): string =>
    `${putsWorkerFirst && source.metadata.labels[ROLE] === 'worker' ? 0 : 1}${nameOf(source)}`;
  return sources.toSorted((a, b) => (place(a) < place(b) ? -1 : 1));
}
