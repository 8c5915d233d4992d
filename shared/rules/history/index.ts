import { isDeepStrictEqual } from 'node:util';
import { DAY_MS } from '../../clock.ts';
import { type Milestone, noWrites, type Plan } from '../../engine/plan.ts';
import { defineRule, type Rule } from '../../engine/rule.ts';
import { commonVerdict, type Reasons, verdictsFor } from '../../engine/verdict.ts';
import { HISTORIES } from '../../ledger/records.ts';
import { CLUSTER, Nodes } from '../../openshift/core.ts';
import { MachineConfigurations } from '../../openshift/disruption.ts';
import { OsBuilds, OsConfigs } from '../../openshift/layering.ts';
import { MachineConfigs } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { Pools } from '../../openshift/pools.ts';
import type { NoticeReason } from '../../reasons.ts';
import type { PastRollout, PoolHistory } from '../../rollouts/history/format.ts';
import { nextHistory } from '../../rollouts/history/record.ts';
import { counted } from '../../text.ts';
import { keys, observe, type Snapshot } from './observe.ts';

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
    milestones: newMilestones(pool, known.history, kept),
  };
}

function newMilestones(pool: string, before: PoolHistory | undefined, after: PoolHistory | undefined): Milestone[] {
  const allOf = (each: PoolHistory | undefined): Milestone[] =>
    (each?.rollouts ?? []).toReversed().flatMap((rollout) => milestonesOf(pool, rollout));
  const told = new Set(allOf(before).map(({ identity }) => identity));
  return allOf(after).filter(({ identity }) => !told.has(identity));
}

/** A rollout starts with its first node. So a target that no node started has neither a start nor an end. */
function milestonesOf(pool: string, rollout: PastRollout): Milestone[] {
  const { from, to, nodes, outcome, firstSeenAt, isPoolDeleted } = rollout;
  if (nodes.length === 0 || isPoolDeleted) return [];
  const milestone = (reason: NoticeReason, what: string): Milestone => ({
    reason,
    message: `The rollout of pool ${pool} from ${from} to ${to} ${what}.`,
    identity: `${reason} ${to} ${firstSeenAt}`,
  });
  const start = milestone('RolloutStarted', 'has started');
  const count = counted(nodes.length, 'node');
  if (outcome === 'finished') return [start, milestone('RolloutFinished', `has finished, after ${count}`)];
  if (outcome !== 'superseded') return [start];
  return [start, milestone('RolloutSuperseded', `gave way to another target, after ${count} had started`)];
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
