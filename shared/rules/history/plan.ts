import { isDeepStrictEqual } from 'node:util';
import { DAY_MS } from '../../clock.ts';
import { noWrites, type Plan } from '../../engine/plan.ts';
import { commonVerdict, type Reasons, verdictsFor } from '../../engine/verdict.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { PoolHistory } from '../../rollouts/history/format.ts';
import { nextHistory } from '../../rollouts/history/record.ts';
import type { Snapshot } from './observe.ts';

export const reasons = { ProgressSeen: 'unchanged', NothingNew: 'unchanged' } as const satisfies Reasons;
const verdict = verdictsFor(reasons);

/** The nodes of a deleted pool live on, and someone may still ask why they rebooted. */
const KEPT_AFTER_DELETION_MS = 30 * DAY_MS;

export function plan({ subject, known, seen }: Snapshot, now: Date): Plan {
  const pool = nameOf(subject.object);
  if (!known) return noWrites(commonVerdict('NotApplicable', 'A history is kept only for a live cluster.'));
  const next = seen ? nextHistory({ ...seen, now }) : afterDeletion(known.history, now);
  // A pool that has had no rollout needs no entry.
  const kept = next?.rollouts.length || next?.unreadable?.length ? next : undefined;
  if (isDeepStrictEqual(kept, known.history))
    return noWrites(verdict('NothingNew', `There is nothing new for the history of pool ${pool}.`));
  return {
    ...noWrites(verdict('ProgressSeen', `Poolwarden saw something new for the history of pool ${pool}.`)),
    history: { name: known.name, expected: known.stored, text: kept && JSON.stringify(kept) },
  };
}

function afterDeletion(history: PoolHistory | undefined, now: Date): PoolHistory | undefined {
  const deletedAt = history?.deletedAt ?? now.toISOString();
  return history && now.getTime() - Date.parse(deletedAt) < KEPT_AFTER_DELETION_MS
    ? { ...history, deletedAt }
    : undefined;
}
