import { FREEZE, IGNORE, PASSING_TARGET, STARTS_UNTIL, WINDOW } from '../../annotations.ts';
import { noWrites, type Plan, type Step } from '../../engine/plan.ts';
import { isSwitchedOn } from '../../engine/switches.ts';
import { commonVerdict, commonVerdictOf, type Verdict, withNote } from '../../engine/verdict.ts';
import { PoolwardenError } from '../../errors.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { hasNewMinorRelease } from '../../rollouts/pause/marker.ts';
import { isPausedByUs } from '../../rollouts/pause/ownership.ts';
import { planPause } from '../../rollouts/pause/plan-pause.ts';
import { describeForecast } from '../../rollouts/sentence.ts';
import { passageOf } from '../../rollouts/window/passage.ts';
import { describeMistypedName, hasWindow, isGuarded, WINDOW_SETTINGS } from '../../rollouts/window/settings.ts';
import { windowStateOf } from '../../rollouts/window/state.ts';
import { whyNoWindow } from '../../rollouts/window/view.ts';
import { openCommand } from '../../rollouts/window/words.ts';
import type { Mode } from '../../settings.ts';
import type { Snapshot as RolloutSnapshot } from '../rollout/observe.ts';
import { poolWrite } from '../rollout/pool-write.ts';
import type { Snapshot } from './observe.ts';
import { pauseReasons } from './pause-reasons.ts';
import { verdict } from './reasons.ts';
import { type Situation, standingVerdict, whyWritten } from './verdicts.ts';

export function plan({ pool, rollout, hasGuard }: Snapshot, now: Date, mode: Mode): Plan {
  if (!rollout) return noWrites(withoutWindow(pool));
  if (!hasWindow(pool)) return planLeaving(rollout);
  // Observe mode installs no guard, and still says what would be held.
  const guard = mode === 'observe' || hasGuard;
  const impossible = whyNoWindow(pool, guard !== false);
  if (impossible) return noWrites(withNote(verdict('WindowNotPossible', impossible), describeLeftPaused(pool)));
  const gap = guard instanceof PoolwardenError ? guard : rollout.gap;
  if (gap) return noWrites(commonVerdictOf(gap));

  const state = windowStateOf(pool, rollout.target, now);
  const passage = passageOf(state, rollout);
  const pause = planPause(pool, rollout.target, pauseReasons(rollout, passage === 'waits' ? 'needed' : 'over'));
  const situation: Situation = { rollout, state, passage, pause };
  const annotations = {
    [STARTS_UNTIL]: state.startsUntil,
    [PASSING_TARGET]: passage === 'passes' ? pool.spec.configuration.name : null,
  };
  const { why, isQuiet } = whyWritten(situation);
  const step = poolWrite(rollout, pause.change?.patch, annotations, why);
  const steps = step.changes.length > 0 ? [{ ...step, isQuiet, charge: chargeOf(step, situation) }] : [];
  return { steps, verdict: standingVerdict(situation) };
}

/** Each opening, and each edit of the window, is a new occasion for the same write. */
function chargeOf({ charge }: Step, { rollout: { pool }, state, passage }: Situation): Step['charge'] {
  const occasion = [...WINDOW_SETTINGS, STARTS_UNTIL].map((name) => pool.metadata.annotations[name]);
  const whenSpent = commonVerdict(
    'BudgetSpent',
    `Something keeps unpausing pool ${nameOf(pool)}, so Poolwarden has stopped pausing it for now. The guard still starts no node outside the window. Find and stop the cause. To let the nodes update now: ${openCommand(pool)}`,
  );
  const isRestoring = passage === 'waits' && pool.metadata.annotations[STARTS_UNTIL] === state.startsUntil;
  return { wanted: [charge.wanted, occasion], ...(isRestoring && { whenSpent }) };
}

function withoutWindow(pool: Pool): Verdict {
  const mistyped = describeMistypedName(pool);
  if (mistyped) return verdict('WindowUnreadable', `${mistyped} Pool ${nameOf(pool)} has no window until then.`);
  if (!(FREEZE in pool.metadata.annotations))
    return verdict('NoWindow', `Pool ${nameOf(pool)} has no maintenance window.`);
  return verdict(
    'FreezeWithoutWindow',
    `The annotation ${FREEZE} does nothing, because pool ${nameOf(pool)} has no annotation ${WINDOW}. For a freeze alone, set the window "daily 00:00-24:00 UTC", with your own time zone.`,
  );
}

/** If the pause has to stay for another reason, the rule `rollout` looks after it from now on. */
function planLeaving(rollout: RolloutSnapshot): Plan {
  const { pool, target, change } = rollout;
  const pause = planPause(
    pool,
    target,
    pauseReasons(rollout, hasNewMinorRelease(pool, target) ? 'unknown' : 'over'),
  ).change;
  const release = pause?.reason === 'HoldReleased' ? pause : undefined;
  const message = [
    `Pool ${nameOf(pool)} no longer has a maintenance window, so Poolwarden removes its own annotations for that.`,
    release?.message,
    change && describeForecast(pool, change.pending, change),
  ];
  const why = verdict(release ? 'HoldReleased' : 'GuardUpdated', message.filter(Boolean).join(' '));
  return {
    steps: [poolWrite(rollout, release?.patch, { [STARTS_UNTIL]: null, [PASSING_TARGET]: null }, why)],
    verdict: withoutWindow(pool),
  };
}

function describeLeftPaused(pool: Pool): string | undefined {
  if (!isPausedByUs(pool)) return undefined;
  return `Poolwarden's own pause stays. To end it, which starts any waiting change, remove the annotation ${WINDOW}.`;
}

/** In observe mode, a guard that is still installed would keep the window closed for ever. */
export function whenWritesAreOff({ pool, hasGuard }: Snapshot): Verdict | undefined {
  if (hasGuard !== true || !isGuarded(pool) || isSwitchedOn(pool, IGNORE)) return undefined;
  return verdict(
    'HoldStranded',
    `Poolwarden may not write to pool ${nameOf(pool)}, so its window does not open again, and the guard keeps its nodes from updating. Turn the writes back on, or remove the annotation ${WINDOW}.`,
  );
}
