import { noWrites, type Plan } from '../../engine/plan.ts';
import { type Verdict, verdictOf, withDeadline, withNote } from '../../engine/verdict.ts';
import { PoolwardenError } from '../../errors.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Health } from '../../rollouts/health.ts';
import { isHeldByUs } from '../../rollouts/hold-marker.ts';
import { findObstacles } from '../../rollouts/obstacles/find.ts';
import type { Blocker, Obstacle } from '../../rollouts/obstacles/obstacle.ts';
import { describePause } from '../../rollouts/obstacles/pause.ts';
import { listed } from '../../text.ts';
import { verdict } from './reasons.ts';

export function plan(health: Health, now: Date): Plan {
  const { blockers, warnings } = findObstacles(health, now);
  const [first, ...others] = [...blockers.filter(({ wait }) => !wait), ...blockers.filter(({ wait }) => wait)];
  if (first) return noWrites(stalled(first, others));
  const gap = health.gapInNodes ?? (health.rollout instanceof PoolwardenError ? health.rollout : health.rollout.gap);
  return noWrites(gap ? verdictOf(gap) : notStalled(health, warnings));
}

/** The first blocker comes last, so that the message ends with its command. */
function stalled({ reason, message, wait }: Blocker, others: Blocker[]): Verdict {
  const briefs = others.map(({ brief }) => brief ?? '');
  const all =
    others.length > 0
      ? `Several things are in the way. Besides the one below: ${listed(briefs, 3)}. ${message}`
      : message;
  if (!wait) return verdict(reason, all);
  const overdue = verdict(reason, `The pool has been stalled for over 15 minutes. ${all}`);
  return withDeadline(verdict(reason === 'NoCapacity' ? 'AwaitingCapacity' : 'AwaitingOperator', all), {
    ...wait,
    overdue,
  });
}

function notStalled(health: Health, warnings: Obstacle[]): Verdict {
  const having = (reason: string): Obstacle[] => warnings.filter((warning) => warning.reason === reason);
  const hidden = [...having('KubeletConfigHidden'), ...having('ConfigFailed')].slice(0, 3);
  const unseen = having('NotCollected').map(({ kind }) => `${kind}s`);
  const notes = [
    ...hidden.map(({ message }) => message),
    ...(unseen.length > 0 ? [`${unseen.join(' and ')} were not available, so a failed one would not show.`] : []),
  ].join(' ');
  // The rule `rollout` reports a pause that is our own hold.
  if (health.pool.spec.paused && !isHeldByUs(health.pool))
    return withNote(verdict('PoolPaused', describePause(health)), notes);
  if (having('KubeletConfigHidden').length > 0) return verdict('KubeletConfigHidden', notes);
  return withNote(verdict('NotStalled', `Nothing was found that stalls pool ${nameOf(health.pool)}.`), notes);
}
