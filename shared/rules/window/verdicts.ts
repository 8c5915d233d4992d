import { FREEZE, HOLD, STARTS_UNTIL, WINDOW } from '../../annotations.ts';
import { CLEAN, cleanupVerdict } from '../../engine/cleanup.ts';
import { commonVerdict, type Reasons, type Verdict, verdictsFor, withNote } from '../../engine/verdict.ts';
import type { Decision } from '../../gates/decision.ts';
import { isClosed, staysPaused } from '../../gates/decision.ts';
import type { Change } from '../../gates/facts.ts';
import { hasMarker, isPausedByOthers, isPausedByUs, markerOf } from '../../gates/ownership.ts';
import type { NoWindow, WindowState } from '../../gates/window/gate.ts';
import { guardAnnotations, isLetThrough } from '../../gates/window/gate.ts';
import { describeMistypedName, isGuarded } from '../../gates/window/settings.ts';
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
import { FIELD_MANAGER, managersOf, nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { describeForecast, predicate } from '../../rollouts/sentence.ts';
import { counted, joinSentences, listed, quoted } from '../../text.ts';

export const reasons = {
  PausedForWindow: 'changed',
  PauseRestored: 'changed',
  WindowOpened: 'changed',
  ChangePasses: 'changed',
  GuardUpdated: 'changed',
  PoolHeld: 'changed',
  HoldReleased: 'changed',
  HoldYielded: 'changed',
  WindowUnreadable: 'blocked',
  WindowNotPossible: 'blocked',
  ReleaseChanged: 'blocked',
  HoldStranded: 'blocked',
  AwaitingWindow: 'waiting',
  PauseStays: 'waiting',
  FreezeWithoutWindow: 'reported',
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
  if (!staysPaused(decision)) return undefined;
  if (isClosed(decision, 'pause')) return 'Someone else has paused the pool, and Poolwarden never lifts that pause.';
  return isClosed(decision, 'sriov') ? KEPT_FOR_SRIOV : 'The pool stays paused until its new image is ready.';
}

/** The reason for the write that this decision needs, if it needs one. A write that concerns no node gets no Event. */
export function whyWritten(decision: Decision, window: WindowState): { why: Verdict; isQuiet?: boolean } {
  const { pool, change } = decision.facts;
  const { passage } = window;
  const pause = describePauseChange(decision);
  const ofWindow = describeWindow(pool, window);
  if (passage === 'waits' && pause?.reason === 'PoolHeld') return { why: whyPaused(decision, window, pause.message) };
  if (passage === 'rolls' && pool.metadata.annotations[STARTS_UNTIL] !== window.startsUntil) {
    const work = change && `In pool ${nameOf(pool)}, ${describeWork(change)}.`;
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
  const message = joinSentences(
    ofWindow,
    'Poolwarden records that on the pool, for the admission policy that enforces the window.',
    passage === 'waits' && describeWait(decision, window),
  );
  return { why: verdict('GuardUpdated', message), isQuiet: isGuarded(pool) && passage !== 'waits' };
}

function describeWork({ pending, forecast }: Change): string {
  return `${counted(pending.nodesLeft, 'node')} ${predicate(forecast)}`;
}

function whyPaused(decision: Decision, window: WindowState, ofPause: string): Verdict {
  const { pool } = decision.facts;
  const wait = describeWaitAndDelays(decision, window);
  if (pool.spec.paused || !hasMarker(pool) || markerOf(pool)?.yielded)
    return verdict('PausedForWindow', joinSentences(describeWindow(pool, window), ofPause, wait));
  const names = managersOf(pool, 'paused')
    .map(({ manager }) => manager)
    .filter((name) => name !== FIELD_MANAGER);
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
  if (!(FREEZE in pool.metadata.annotations))
    return verdict('NoWindow', `Pool ${nameOf(pool)} has no maintenance window.`);
  return verdict(
    'FreezeWithoutWindow',
    `The annotation ${FREEZE} does nothing, because pool ${nameOf(pool)} has no annotation ${WINDOW}. ` +
      'For a freeze alone, set the window "daily 00:00-24:00 UTC", with your own time zone.',
  );
}

export function notPossible({ facts }: Decision, why: NoWindow): Verdict {
  const ofPause =
    isPausedByUs(facts.pool) &&
    `Poolwarden's own pause stays. To end it, which starts any waiting change, remove the annotation ${WINDOW}.`;
  return verdict('WindowNotPossible', joinSentences(describeNoWindow(facts, why), ofPause));
}

export function neverOpens(pool: Pool): Verdict {
  return verdict(
    'HoldStranded',
    `Poolwarden may not write to pool ${nameOf(pool)}, so its window does not open again, and the guard keeps its ` +
      `nodes from updating. Turn the writes back on, or remove the annotation ${WINDOW}.`,
  );
}

/** If the pause has to stay for another reason, the rule `rollout` looks after it from now on. */
export function whyLeaving(decision: Decision): Verdict {
  const { pool, change } = decision.facts;
  const pause = describePauseChange(decision);
  const message = joinSentences(
    `Pool ${nameOf(pool)} no longer has a maintenance window, so Poolwarden removes its own annotations for that.`,
    pause?.message,
    change && describeForecast(pool, change, isPausedByOthers(pool)),
  );
  return verdict(pause?.reason ?? 'GuardUpdated', message);
}

/** The reason for cleanup's write, and the verdict that stands after it. */
export function verdictsOfCleanup(decision: Decision): { why: Verdict; standing: Verdict } {
  const { facts, stranded } = decision;
  const { pool, change } = facts;
  if (!stranded && !isClosed(decision, 'window')) {
    const message =
      decision.pause?.action === 'end'
        ? 'Poolwarden had paused the pool, and now unpauses it.'
        : 'Poolwarden wrote these annotations for the maintenance window, and removes them.';
    return { why: cleanupVerdict('Removed', message), standing: CLEAN.verdict };
  }
  const wayOut =
    `Pool ${nameOf(pool)} stays paused, because cleanup never starts a change that waits for its window. ` +
    `When you unpause it, ${change ? describeWork(change) : 'any waiting change starts'}. ` +
    `To do that: ${unpauseCommand(pool, { ...guardAnnotations(pool, undefined), [HOLD]: null })}`;
  return {
    why: verdict('PausedForWindow', 'Poolwarden keeps the pool paused, so that no node starts.'),
    standing: verdict('HoldStranded', stranded === 'sriov' ? describeStranded(facts, stranded).message : wayOut),
  };
}
