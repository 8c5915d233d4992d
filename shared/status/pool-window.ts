import { PASSING_TARGET } from '../annotations.ts';
import { managersOf } from '../openshift/meta.ts';
import { isUpdated, type Pool } from '../openshift/pools.ts';
import { isPausedByUs } from '../rollouts/pause/ownership.ts';
import { hasWindow, isGuarded } from '../rollouts/window/settings.ts';
import { isGuardOpen, type WindowTimes, windowStateOf } from '../rollouts/window/state.ts';
import { whyTurnedOff } from '../rollouts/window/view.ts';

export interface WindowReading extends WindowTimes {
  /** Whether Poolwarden's pause, or the guard alone, keeps a change from the nodes. */
  isHeld: boolean;
  /** When the pool stopped being updated. Null unless a change depends on the window. */
  waitingSince: string | null;
}

/** A pool's window, from the pool alone. Undefined if it has none, or the rule `window` has not taken it in hand. */
export function windowReadingOf(pool: Pool, now: Date): WindowReading | undefined {
  if (!hasWindow(pool) || !isGuarded(pool) || whyTurnedOff(pool)) return undefined;
  const isPassing = pool.metadata.annotations[PASSING_TARGET] === pool.spec.configuration.name;
  const updated = pool.status.conditions.find(({ type, status }) => type === 'Updated' && status === 'False');
  const since = updated?.lastTransitionTime || managersOf(pool, 'paused')[0]?.time;
  const waits = !isUpdated(pool) && !isPassing;
  return {
    ...windowStateOf(pool, undefined, now).times,
    isHeld: isPausedByUs(pool) || (waits && !pool.spec.paused && !isGuardOpen(pool, now)),
    waitingSince: (waits && since) || null,
  };
}
