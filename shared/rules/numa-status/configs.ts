import { isDeepStrictEqual } from 'node:util';
import { mergePatch } from '../../cluster/planned-writes.ts';
import { distinct } from '../../data.ts';
import type { Change, Step } from '../../engine/plan.ts';
import { PoolwardenError } from '../../errors.ts';
import { formatDuration, parseDuration } from '../../openshift/durations.ts';
import {
  type GroupConfig,
  type NodeGroup,
  type NumaOperator,
  NumaOperators,
  operatorReleaseOf,
} from '../../openshift/numa.ts';
import { listed } from '../../text.ts';
import { verdict } from './reasons.ts';

/** The spec over the release's defaults. What a later release adds to a config is kept as the operator wrote it. */
function merged(spec: GroupConfig, existing: GroupConfig, isOld: boolean, pool: string): GroupConfig {
  const period = parseDuration(spec.infoRefreshPeriod || '10s');
  if (period === undefined) {
    throw new PoolwardenError(
      'BadData',
      `infoRefreshPeriod of the node group of ${pool} is no duration. Write it as 10s or 1m30s.`,
    );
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

// Go leaves these out when it writes the status.
function withoutEmptyText(toleration: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(toleration).filter(([, value]) => value !== '' && value !== null));
}

/** One write for every stale config in the status, or undefined if there is none. */
export function correctConfigs(operator: NumaOperator, groups: Map<string, NodeGroup>): Step | undefined {
  const release = operatorReleaseOf(operator);
  const changes: Change[] = [];
  const stale: string[] = [];

  function corrected<Entry extends { config?: GroupConfig | null }>(list: string, pool: string, entry: Entry): Entry {
    const group = groups.get(pool);
    // The operator leaves a config out while it waits for a pool. That is not stale, and hides the release.
    if (!group || !entry.config) return entry;
    const config = merged(group.config ?? {}, entry.config, release === 'to 4.15', pool);
    if (isDeepStrictEqual(config, entry.config)) return entry;
    stale.push(pool);
    changes.push({
      label: `status.${list}, ${pool}`,
      before: JSON.stringify(entry.config),
      after: JSON.stringify(config),
    });
    return { ...entry, config };
  }

  const lists = {
    machineconfigpools: operator.status.machineconfigpools.map((entry) =>
      corrected('machineconfigpools', entry.name, entry),
    ),
    nodeGroups: operator.status.nodeGroups.map((entry) => corrected('nodeGroups', entry.selector ?? '', entry)),
  };
  if (stale.length === 0) return undefined;
  const status = Object.fromEntries(Object.entries(lists).filter(([, entries]) => entries.length > 0));
  return {
    write: mergePatch(NumaOperators, operator, { status }, 'status'),
    why: verdict(
      'StatusStale',
      `The status shows settings for ${listed(distinct(stale))} that differ from the spec's.`,
    ),
    changes,
    charge: { wanted: ['configs', operator.metadata.generation] },
  };
}
