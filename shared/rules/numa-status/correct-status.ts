import { isDeepStrictEqual } from 'node:util';
import { mergePatch } from '../../cluster/planned-writes.ts';
import type { Change, Step } from '../../engine/plan.ts';
import type { Verdict } from '../../engine/verdict.ts';
import { PoolwardenError } from '../../errors.ts';
import {
  type GroupConfig,
  isOurs,
  type NodeGroup,
  type NumaOperator,
  NumaOperators,
  operatorReleaseOf,
  PAUSED_CONDITION,
  poolOfExporter,
} from '../../openshift/numa.ts';
import { formatDuration, parseDuration } from '../../openshift/quantities.ts';
import { listed } from '../../text.ts';
import { verdict, words } from './verdicts.ts';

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
    outdated.size > 0 && words.outdatedSettings(listed([...outdated])),
    removed.size > 0 && words.removedPools(listed([...removed])),
    'Poolwarden corrects the status.',
  ];
  return {
    write: mergePatch(NumaOperators, operator, { status: patch }, 'status'),
    why: verdict('StatusStale', message.filter(Boolean).join(' ')),
    changes,
    charge: { wanted: ['configs', operator.metadata.generation] },
  };
}

/**
 * The config that the status should show for a node group: the values of the spec, and the operator's defaults for the
 * rest. Fields that Poolwarden does not know, from a later release of the operator, are kept as they are.
 */
function mergedConfig(spec: GroupConfig, existing: GroupConfig, isOld: boolean, pool: string): GroupConfig {
  const period = parseDuration(spec.infoRefreshPeriod || '10s');
  if (period === undefined) {
    throw new PoolwardenError('BadData', words.badPeriod(pool));
  }
  const { tolerations: _, ...kept } = existing;
  return {
    ...kept,
    podsFingerprinting: spec.podsFingerprinting || (isOld ? 'Enabled' : 'EnabledExclusiveResources'),
    infoRefreshMode: spec.infoRefreshMode || 'Periodic',
    infoRefreshPeriod: formatDuration(period),
    ...(!isOld && { infoRefreshPause: spec.infoRefreshPause || 'Disabled' }),
    ...(spec.tolerations?.length && { tolerations: spec.tolerations.map(withoutEmptyText) }),
  };
}

// The operator leaves empty fields out when it writes the status.
function withoutEmptyText(toleration: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(toleration).filter(([, value]) => value !== '' && value !== null));
}

/** Removes the condition that release 0.1 added. Nothing keeps it up to date any more. */
export function withdrawCondition(operator: NumaOperator, why: Verdict): Step | undefined {
  const ours = operator.status.conditions.find(isOurs);
  if (!ours) return undefined;
  const conditions = operator.status.conditions.filter((entry) => !isOurs(entry));
  return {
    write: mergePatch(NumaOperators, operator, { status: { conditions } }, 'status'),
    why,
    changes: [{ label: `condition ${PAUSED_CONDITION}`, before: ours.message ?? '', after: '' }],
    charge: { wanted: ['withdrawn', ours.lastTransitionTime] },
  };
}
