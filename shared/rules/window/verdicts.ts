import { AFTER, CANARY, FREEZE, HOLD, STARTS_UNTIL, WINDOW } from '../../annotations.ts';
import { CLEAN, cleanupVerdict } from '../../engine/cleanup.ts';
import { commonVerdict, type Reasons, type Verdict, verdictsFor, withNote } from '../../engine/verdict.ts';
import { type Decision, isClosed, NO_ANNOTATIONS, staysPaused } from '../../gates/decision.ts';
import type { Change, Facts } from '../../gates/facts.ts';
import { hasMarker, isOurManager, isPausedByUs, markerOf } from '../../gates/ownership.ts';
import { heldByPerson, isStopped } from '../../gates/stop.ts';
import { isLetThrough, type NoWindow, type WindowState } from '../../gates/window/gate.ts';
import { describeMistypedName, isGuarded, namedSettings } from '../../gates/window/settings.ts';
import {
  describeDelays,
  describeNewMinorRelease,
  describeNoWindow,
  describePassing,
  describePauseChange,
  describeStranded,
  describeUnreadable,
  describeWait,
  describeWindow,
  KEPT_FOR_SRIOV,
  openCommand,
  unpauseCommand,
} from '../../gates/words.ts';
import { managersOf, nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { describeForecast, predicate } from '../../rollouts/sentence.ts';
import { counted, joinSentences, listed, quoted } from '../../text.ts';
import { pauseReasons, stoppedVerdict } from '../pool-write.ts';

export const reasons = {
  PausedForWindow: 'changed',
  PauseRestored: 'changed',
  WindowOpened: 'changed',
  ChangePasses: 'changed',
  GuardUpdated: 'changed',
  ...pauseReasons,
  WindowUnreadable: 'blocked',
  WindowNotPossible: 'blocked',
  AwaitingWindow: 'waiting',
  PauseStays: 'waiting',
  WindowOpen: 'unchanged',
  WindowClosed: 'unchanged',
  NoWindow: 'unchanged',
} as const satisfies Reasons;

const verdict = verdictsFor(reasons);

/** The verdict once nothing is left to write. */
export function standingVerdict(decision: Decision, window: WindowState): Verdict {
  const { facts, stranded } = decision;
  const { pool } = facts;
  const { passage, problem, awaitsPerson, times } = window;
  const wait = passage === 'waits' ? describeWaitAndDelays(decision, window) : '';
  if (problem) return verdict('WindowUnreadable', joinSentences(describeUnreadable(problem), wait));
  if (stranded) return verdict('HoldStranded', describeStranded(facts, stranded).message);
  if (awaitsPerson) return verdict('ReleaseChanged', describeNewMinorRelease(pool));
  if (wait) return verdict('AwaitingWindow', wait);
  const kept = describeKeptPause(decision);
  if (kept && (passage !== 'idle' || isPausedByUs(pool)))
    return verdict('PauseStays', joinSentences(describeWindow(pool, window), kept));
  const standing = verdict(times.open ? 'WindowOpen' : 'WindowClosed', describeWindow(pool, window));
  return withNote(standing, passage === 'passes' ? describePassing(decision) : undefined);
}

function describeWaitAndDelays(decision: Decision, window: WindowState): string {
  return joinSentences(describeWait(decision, window), ...describeDelays(decision.facts));
}

/** Why the pool is still paused after this decision, although its window does not ask for that. */
function describeKeptPause(decision: Decision): string | undefined {
  if (!staysPaused(decision) || isClosed(decision, 'canary') || isClosed(decision, 'after')) return undefined;
  if (isClosed(decision, 'pause')) return 'Someone else has paused the pool, and Poolwarden never lifts that pause.';
  return isClosed(decision, 'sriov') ? KEPT_FOR_SRIOV : 'The pool stays paused until its new image is ready.';
}

/** The reason for the write that this decision needs, if it needs one. A write that concerns no node gets no Event. */
export function whyWritten(decision: Decision, window: WindowState): { why: Verdict; isQuiet?: boolean } {
  const { pool, change } = decision.facts;
  const { passage } = window;
  const pause = describePauseChange(decision);
  const ofWindow = describeWindow(pool, window);
  if (isStopped(pool) && pause) return { why: whyPauseChanges(decision) };
  if (passage === 'waits' && pause?.reason === 'PoolHeld') return { why: whyPaused(decision, window, pause.message) };
  if (isStopped(pool))
    return { why: withNote(guardUpdated(pool, window), stoppedVerdict(pool)?.message), isQuiet: true };
  if (passage === 'rolls' && pool.metadata.annotations[STARTS_UNTIL] !== window.startsUntil) {
    const work = change && `In pool ${nameOf(pool)}, ${describeForecastOfWaiting(change, decision.facts)}.`;
    return {
      why: verdict('WindowOpened', joinSentences(ofWindow, pause?.message ?? describeKeptPause(decision), work)),
    };
  }
  if (passage === 'passes' && !isLetThrough(pool))
    return { why: verdict('ChangePasses', joinSentences(describePassing(decision), pause?.message)) };
  if (pause) {
    const cause = passage === 'idle' ? 'No node is waiting for the window.' : ofWindow;
    return { why: verdict(pause.reason, joinSentences(cause, pause.message)) };
  }
  const why = withNote(guardUpdated(pool, window), passage === 'waits' ? describeWait(decision, window) : undefined);
  return { why, isQuiet: isGuarded(pool) && passage !== 'waits' };
}

export function guardUpdated(pool: Pool, window: WindowState): Verdict {
  const deed = 'Poolwarden records that on the pool, for the admission policy that enforces the window.';
  return verdict('GuardUpdated', `${describeWindow(pool, window)} ${deed}`);
}

/** For a change of the pause that the window has no part in. */
export function whyPauseChanges(decision: Decision): Verdict {
  const pause = describePauseChange(decision);
  return verdict(
    pause?.reason ?? 'PoolHeld',
    joinSentences(pause?.message, stoppedVerdict(decision.facts.pool)?.message),
  );
}

function describeForecastOfWaiting(change: Change, { waiting }: Facts): string {
  return `${counted(waiting.count, 'node')} ${predicate(change.forecast)}`;
}

function whyPaused(decision: Decision, window: WindowState, ofPause: string): Verdict {
  const { pool } = decision.facts;
  const wait = describeWaitAndDelays(decision, window);
  if (pool.spec.paused || !hasMarker(pool) || markerOf(pool)?.yielded)
    return verdict('PausedForWindow', joinSentences(describeWindow(pool, window), ofPause, wait));
  const names = managersOf(pool, 'paused').flatMap((entry) => (isOurManager(entry) ? [] : entry.manager));
  const who = names.length > 0 ? `The field manager ${quoted(listed(names, 3), 100)}` : 'Someone';
  return verdict(
    'PauseRestored',
    `${who} unpaused pool ${nameOf(pool)} outside its maintenance window, so Poolwarden pauses it again. ${wait} ` +
      `To let the nodes update now, open the window: ${openCommand(pool)}`,
  );
}

export function keepsBeingUnpaused(pool: Pool): Verdict {
  return commonVerdict(
    'BudgetSpent',
    `Something keeps unpausing pool ${nameOf(pool)}, so Poolwarden has stopped pausing it for now. ` +
      'The guard still starts no node outside the window. Find and stop the cause. ' +
      `To let the nodes update now: ${openCommand(pool)}`,
  );
}

export function withoutWindow(pool: Pool): Verdict {
  const mistyped = describeMistypedName(pool);
  if (mistyped) return verdict('WindowUnreadable', `${mistyped} Pool ${nameOf(pool)} has no window until then.`);
  return verdict('NoWindow', `Pool ${nameOf(pool)} has no maintenance window.`);
}

export function leftToCanary(pool: Pool): Verdict {
  return commonVerdict(
    'NotApplicable',
    `Pool ${nameOf(pool)} has a canary or waits for others, so the rule canary keeps its window.`,
  );
}

export function notPossible({ facts }: Decision, why: NoWindow): Verdict {
  const ofPause =
    isPausedByUs(facts.pool) &&
    isGuarded(facts.pool) &&
    `Poolwarden's own pause stays. To end it, which starts any waiting change, remove ${namedSettings(facts.pool)}.`;
  return verdict('WindowNotPossible', joinSentences(describeNoWindow(facts, why), ofPause));
}

export function neverOpens(pool: Pool): Verdict {
  return verdict(
    'HoldStranded',
    `Poolwarden may not write to pool ${nameOf(pool)}, so its window does not open again, and the guard keeps its ` +
      `nodes from updating. Turn the writes back on, or remove ${namedSettings(pool)}.`,
  );
}

/** If the pause has to stay for another reason, the rule `rollout` looks after it from now on. */
export function whyLeaving(decision: Decision): Verdict {
  const { pool, change, waiting } = decision.facts;
  const pause = describePauseChange(decision);
  const message = joinSentences(
    `Pool ${nameOf(pool)} no longer has a maintenance window, so Poolwarden removes its own annotations for that.`,
    pause?.message,
    change && describeForecast(pool, change, waiting.count, heldByPerson(pool)),
  );
  return verdict(pause?.reason ?? 'GuardUpdated', message);
}

/** The reason for cleanup's write, and the verdict that stands after it. */
export function verdictsOfCleanup(decision: Decision): { why: Verdict; standing: Verdict } {
  const { facts, stranded } = decision;
  const { pool, change } = facts;
  if (!stranded && !isClosed(decision, 'window') && decision.pause?.action !== 'begin') {
    const message =
      decision.pause?.action === 'end'
        ? 'Poolwarden had paused the pool, and now unpauses it.'
        : 'Poolwarden wrote these annotations for the guard, and removes them.';
    return { why: cleanupVerdict('Removed', message), standing: CLEAN.verdict };
  }
  // While the guard is installed, the pool's own annotations keep it closed.
  const ownSettings = Object.fromEntries([WINDOW, FREEZE, CANARY, AFTER].map((name) => [name, null]));
  const wayOut =
    `Pool ${nameOf(pool)} stays paused, because cleanup never starts a change that waits for its window or its turn. ` +
    `When you unpause it, ${change ? describeForecastOfWaiting(change, facts) : 'any waiting change starts'}. ` +
    `To do that: ${unpauseCommand(pool, { ...NO_ANNOTATIONS, ...ownSettings, [HOLD]: null })}`;
  return {
    why: verdict('PausedForWindow', 'Poolwarden keeps the pool paused, so that no node starts.'),
    standing: verdict('HoldStranded', stranded === 'sriov' ? describeStranded(facts, stranded).message : wayOut),
  };
}
