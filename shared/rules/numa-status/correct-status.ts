import { isDeepStrictEqual } from 'node:util';
import { mergePatch } from '../../cluster/planned-writes.ts';
import type { Change, Step } from '../../engine/plan.ts';
import {
  type GroupConfig,
  type NodeGroup,
  type NumaOperator,
  NumaOperators,
  operatorReleaseOf,
  poolOfExporter,
} from '../../openshift/numa.ts';
import { listed } from '../../text.ts';
import { mergedConfig } from './configs.ts';
import { verdict } from './reasons.ts';

/** One write for all that is stale in the status, or undefined if nothing is. It never adds an entry. */
export function correctStatus(operator: NumaOperator, groups: Map<string, NodeGroup>): Step | undefined {
  const { status, spec } = operator;
  const isOld = operatorReleaseOf(operator) === 'to 4.15';
  // If a node group selects no pool, any entry could belong to the pool that it selected before. Then none is removed.
  const mayRemove = new Set(groups.values()).size === spec.nodeGroups.length;
  const patch: Record<string, unknown> = {};
  const changes: Change[] = [];
  const outdated = new Set<string>();
  const removed = new Set<string>();

  /** `poolOf` is undefined for an entry that is about no pool. */
  function correct<Item extends object>(
    list: string,
    entries: Item[],
    poolOf: (entry: Item) => string | null | undefined,
  ): void {
    const corrected = entries.flatMap((entry) => {
      const pool = poolOf(entry);
      if (!pool) return [entry];
      const group = groups.get(pool);
      const label = `status.${list}, ${pool}`;
      if (!group && mayRemove) {
        removed.add(pool);
        changes.push({ label, before: JSON.stringify(entry), after: '' });
        return [];
      }
      // The operator leaves the config out while it waits for a pool. That is not stale, and without a config the
      // operator's release, and so its defaults, may be unknown.
      const existing = (entry as { config?: GroupConfig | null }).config;
      const config = group && existing && mergedConfig(group.config ?? {}, existing, isOld, pool);
      if (!config || isDeepStrictEqual(config, existing)) return [entry];
      outdated.add(pool);
      changes.push({ label, before: JSON.stringify(existing), after: JSON.stringify(config) });
      return [{ ...entry, config }];
    });
    // The operator leaves an empty list out.
    if (!isDeepStrictEqual(corrected, entries)) patch[list] = corrected.length > 0 ? corrected : null;
  }

  correct('machineconfigpools', status.machineconfigpools, ({ name }) => name);
  correct('nodeGroups', status.nodeGroups, ({ selector }) => selector);
  correct('daemonsets', status.daemonsets, poolOfExporter);
  correct('relatedObjects', status.relatedObjects, (entry) =>
    entry.resource === 'daemonsets' ? poolOfExporter(entry) : undefined,
  );
  if (changes.length === 0) return undefined;

  const message = [
    outdated.size > 0 &&
      `The status of the NUMAResourcesOperator shows settings for pool ${listed([...outdated])} that differ from its spec.`,
    removed.size > 0 &&
      `The status of the NUMAResourcesOperator still lists pool ${listed([...removed])}, which no node group selects any more.`,
    'Poolwarden corrects the status.',
  ];
  return {
    write: mergePatch(NumaOperators, operator, { status: patch }, 'status'),
    why: verdict('StatusStale', message.filter(Boolean).join(' ')),
    changes,
    charge: { wanted: ['configs', operator.metadata.generation] },
  };
}
