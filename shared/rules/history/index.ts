import { isDeepStrictEqual } from 'node:util';
import { DAY_MS } from '../../clock.ts';
import { noWrites, type Plan } from '../../engine/plan.ts';
import type { Rule } from '../../engine/rule.ts';
import { defineRule } from '../../engine/rule.ts';
import { commonVerdict, type Reasons, verdictsFor } from '../../engine/verdict.ts';
import { HISTORIES } from '../../ledger/records.ts';
import { CLUSTER, Nodes } from '../../openshift/core.ts';
import { MachineConfigurations } from '../../openshift/disruption.ts';
import { OsBuilds, OsConfigs } from '../../openshift/layering.ts';
import { MachineConfigs } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { Pools } from '../../openshift/pools.ts';
import type { PoolHistory } from '../../rollouts/history/format.ts';
import { nextHistory } from '../../rollouts/history/record.ts';
import type { Snapshot } from './observe.ts';
import { keys, observe } from './observe.ts';

const reasons = { ProgressSeen: 'unchanged', NothingNew: 'unchanged' } as const satisfies Reasons;
const verdict = verdictsFor(reasons);

/** The nodes of a deleted pool live on, and someone may still ask why they rebooted. */
const KEPT_AFTER_DELETION_MS = 30 * DAY_MS;

function plan({ subject, known, seen }: Snapshot, now: Date): Plan {
  const pool = nameOf(subject.object);
  if (!known) return noWrites(commonVerdict('NotApplicable', 'A history is kept only for a live cluster.'));
  const next = seen ? nextHistory({ ...seen, now }) : afterDeletion(known.history, now);
  // A pool that has had no rollout needs no entry.
  const kept = next?.rollouts.length || next?.acts?.length || next?.unreadable?.length ? next : undefined;
  if (isDeepStrictEqual(kept, known.history))
    return noWrites(verdict('NothingNew', `There is nothing new for the history of pool ${pool}.`));
  return {
    ...noWrites(verdict('ProgressSeen', `Poolwarden saw something new for the history of pool ${pool}.`)),
    record: kept ? JSON.stringify(kept) : null,
  };
}

function afterDeletion(history: PoolHistory | undefined, now: Date): PoolHistory | undefined {
  const deletedAt = history?.deletedAt ?? now.toISOString();
  return history && now.getTime() - Date.parse(deletedAt) < KEPT_AFTER_DELETION_MS
    ? { ...history, deletedAt }
    : undefined;
}

export const history: Rule<Snapshot> = defineRule<Snapshot>({
  name: 'history',
  summary: 'records each rollout, so that `poolwarden history` can say when and why a node rebooted',
  reasons,
  keyKind: Pools,
  record: HISTORIES,
  access: {
    reads: [
      { resource: Pools, verbs: ['get', 'list'] },
      { resource: Nodes, verbs: ['get', 'list'] },
      { resource: MachineConfigs, verbs: ['get'] },
      { resource: OsConfigs, verbs: ['list'] },
      { resource: OsBuilds, verbs: ['list'] },
      { resource: MachineConfigurations, verbs: ['get'], names: [CLUSTER] },
    ],
  },
  keys,
  observe,
  plan,
});
