import { MCO } from '../openshift/core.ts';
import { isAtLeast } from '../openshift/machine-configs.ts';
import { type KubeObject, nameOf } from '../openshift/meta.ts';

/** The order in which the operator of `rendered`'s release merges a pool's MachineConfigs. The later one wins. */
export function inMergeOrder<T extends KubeObject>(sources: T[], rendered: KubeObject): T[] {
  const putsWorkerFirst = isAtLeast(rendered, 15) !== false;
  const place = (source: T): string =>
    `${putsWorkerFirst && source.metadata.labels[`${MCO}/role`] === 'worker' ? 0 : 1}${nameOf(source)}`;
  return sources.toSorted((a, b) => (place(a) < place(b) ? -1 : 1));
}
