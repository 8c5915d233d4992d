import { IGNORE, STARTS_UNTIL } from '../../annotations.ts';
import type { Plan, Step } from '../../engine/plan.ts';
import { noWrites, planOf } from '../../engine/plan.ts';
import type { Verdict } from '../../engine/verdict.ts';
import { commonVerdictOf } from '../../engine/verdict.ts';
import { PoolwardenError } from '../../errors.ts';
import { decide, decideAtCleanup, patchOf } from '../../gates/decision.ts';
import { factsOf } from '../../gates/facts.ts';
import type { WindowState } from '../../gates/window/gate.ts';
import { isGuarded, WINDOW_SETTINGS } from '../../gates/window/settings.ts';
import type { Pool } from '../../openshift/pools.ts';
import type { Mode } from '../../settings.ts';
import { isSwitchedOn } from '../../switches.ts';
import { poolWrite } from '../pool-write.ts';
import type { Snapshot as RolloutSnapshot } from '../rollout/observe.ts';
import type { Snapshot } from './observe.ts';
import {
  keepsBeingUnpaused,
  neverOpens,
  notPossible,
  standingVerdict,
  verdictsOfCleanup,
  whyLeaving,
  whyWritten,
  withoutWindow,
} from './verdicts.ts';

export function plan({ pool, rollout, hasGuard }: Snapshot, now: Date, mode: Mode): Plan {
  if (!rollout) return noWrites(withoutWindow(pool));
  // Observe mode installs no guard, and still says what would be held.
  const guard = mode === 'observe' || hasGuard;
  const decision = decide(factsOf(rollout, rollout.target ?? null, guard !== false), now);
  const { window, noWindow } = decision;
  if (noWindow) return noWrites(notPossible(decision, noWindow));
  if (!window) return planOf(poolWrite(rollout, patchOf(decision), whyLeaving(decision)), withoutWindow(pool));
  const gap = guard instanceof PoolwardenError ? guard : rollout.gap;
  if (gap) return noWrites(commonVerdictOf(gap));

  const { why, isQuiet } = whyWritten(decision, window);
  const step = poolWrite(rollout, patchOf(decision), why);
  return planOf(step && { ...step, isQuiet, charge: chargeOf(step, pool, window) }, standingVerdict(decision, window));
}

/** Each opening, and each edit of the window, is a new occasion for the same write. */
function chargeOf({ charge }: Step, pool: Pool, window: WindowState): Step['charge'] {
  const occasion = [...WINDOW_SETTINGS, STARTS_UNTIL].map((name) => pool.metadata.annotations[name]);
  const isRestoring = window.passage === 'waits' && pool.metadata.annotations[STARTS_UNTIL] === window.startsUntil;
  return { wanted: [charge.wanted, occasion], ...(isRestoring && { whenSpent: keepsBeingUnpaused(pool) }) };
}

/** In observe mode, a guard that is still installed would keep the window closed for ever. */
export function whenWritesAreOff({ pool, hasGuard }: Snapshot): Verdict | undefined {
  return hasGuard === true && isGuarded(pool) && !isSwitchedOn(pool, IGNORE) ? neverOpens(pool) : undefined;
}

export function planCleanup(rollout: RolloutSnapshot, now: Date): Plan {
  const decision = decideAtCleanup(factsOf(rollout, rollout.target ?? null, undefined), now);
  const { why, standing } = verdictsOfCleanup(decision);
  return planOf(poolWrite(rollout, patchOf(decision), why), standing);
}
