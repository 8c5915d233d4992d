import { STARTS_UNTIL, STOPPED } from '../../annotations.ts';
import { noWrites, type Plan, planOf, type Step } from '../../engine/plan.ts';
import { commonVerdictOf, type Verdict, withNote } from '../../engine/verdict.ts';
import { type PoolwardenError, Unknown } from '../../errors.ts';
import { isStaged } from '../../gates/canary/settings.ts';
import { type Decision, decide, decideAtCleanup, patchOf } from '../../gates/decision.ts';
import { factsOf } from '../../gates/facts.ts';
import { admitsTooMuch, type WindowState, whyNoWindow } from '../../gates/window/gate.ts';
import { hasWindow, WINDOW_SETTINGS } from '../../gates/window/settings.ts';
import type { Node } from '../../openshift/core.ts';
import type { Pool } from '../../openshift/pools.ts';
import type { Mode } from '../../settings.ts';
import { poolWrite, stoppedVerdict } from '../pool-write.ts';
import type { Snapshot as RolloutSnapshot } from '../rollout/observe.ts';
import { isKept, type Snapshot } from './observe.ts';
import {
  guardUpdated,
  keepsBeingUnpaused,
  leftToCanary,
  neverOpens,
  notPossible,
  standingVerdict,
  verdictsOfCleanup,
  whyLeaving,
  whyPauseChanges,
  whyWritten,
  withoutWindow,
} from './verdicts.ts';

export function plan({ pool, rollout, hasGuard }: Snapshot, now: Date, mode: Mode): Plan {
  if (!rollout) return noWrites(isStaged(pool) && hasWindow(pool) ? leftToCanary(pool) : withoutWindow(pool));
  // Observe mode installs no guard, and still says what would be held.
  const guard = mode === 'observe' || hasGuard;
  if (rollout instanceof Unknown) return planBlind(pool, rollout.gap, now);
  const decision = decide(factsOf(rollout, rollout.target ?? null, guard !== false), now);
  const gap = guard instanceof Unknown ? guard.gap : rollout.gap;
  return gap && decision.window ? planBlind(pool, gap, now) : planDecision(decision, rollout.nodes, now);
}

/** The write of a decision, and the verdict that stands after it. `nodes` are those of the pool. */
export function planDecision(decision: Decision, nodes: Node[], now: Date): Plan {
  const { facts, window, noWindow } = decision;
  const { pool } = facts;
  const write = (why: Verdict): Step | undefined => poolWrite({ pool, nodes }, patchOf(decision), why);
  if (noWindow)
    return planOf(write(whyPauseChanges(decision)), stoppedVerdict(pool) ?? notPossible(decision, noWindow));
  if (!window) return planOf(write(whyLeaving(decision)), stoppedVerdict(pool) ?? withoutWindow(pool));
  const { why, isQuiet } = whyWritten(decision, window);
  const step = write(why);
  const [ofWindow, ofStop] = [standingVerdict(decision, window), stoppedVerdict(pool)];
  // A stop must not hide that the window would stay closed after it.
  const staysClosed = window.problem || window.awaitsPerson;
  const standing = ofStop && !staysClosed ? ofStop : withNote(ofWindow, ofStop?.message);
  return planOf(step && { ...charged(step, pool, window, now), isQuiet }, standing);
}

/** For when the pool's change is unknown. The guard is told of an earlier end and of a freeze, and of nothing else. */
export function planBlind(pool: Pool, gap: PoolwardenError, now: Date): Plan {
  const decision = decide(factsOf({ pool, image: undefined, gap }, undefined, true), now);
  const { window } = decision;
  // Unless a freeze has begun, nothing shows that a passing target has stopped being harmless.
  const certain = window && (window.holdsAll ? window : { ...window, passage: 'idle' as const });
  if (!certain || !admitsTooMuch(pool, certain, now)) return noWrites(commonVerdictOf(gap));
  const step = poolWrite({ pool, nodes: [] }, patchOf({ ...decision, pause: undefined }), guardUpdated(pool, certain));
  return planOf(step && charged(step, pool, certain, now), commonVerdictOf(gap));
}

function charged(step: Step, pool: Pool, window: WindowState, now: Date): Step {
  // Each opening, and each edit of the window, is a new occasion for the same write.
  const occasion = [...WINDOW_SETTINGS, STARTS_UNTIL, STOPPED].map((name) => pool.metadata.annotations[name]);
  const wanted = [step.charge.wanted, occasion];
  // No budget refuses the closing of the guard.
  if (admitsTooMuch(pool, window, now))
    return { ...step, holdsBack: true, charge: { wanted, limit: Number.POSITIVE_INFINITY } };
  const isRestoring = window.passage === 'waits' && pool.metadata.annotations[STARTS_UNTIL] === window.startsUntil;
  return { ...step, charge: { wanted, ...(isRestoring && { whenSpent: keepsBeingUnpaused(pool) }) } };
}

/** In observe mode, a guard that is still installed would keep the window closed for ever. */
export function whenWritesAreOff({ pool, hasGuard }: Snapshot): Verdict | undefined {
  const isClosedByGuard = hasGuard === true && !whyNoWindow(pool, hasGuard);
  return (isKept(pool) && stoppedVerdict(pool)) || (isClosedByGuard ? neverOpens(pool) : undefined);
}

export function planCleanup(rollout: RolloutSnapshot, now: Date): Plan {
  const decision = decideAtCleanup(factsOf(rollout, rollout.target ?? null, undefined), now);
  const { why, standing } = verdictsOfCleanup(decision);
  return planOf(poolWrite(rollout, patchOf(decision), why), stoppedVerdict(rollout.pool) ?? standing);
}
