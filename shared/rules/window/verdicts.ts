import { PASSING_TARGET, STARTS_UNTIL } from '../../annotations.ts';
import { type Verdict, withNote } from '../../engine/verdict.ts';
import { FIELD_MANAGER, managersOf, nameOf } from '../../openshift/meta.ts';
import { hasMarker, markerOf } from '../../rollouts/pause/marker.ts';
import { isPausedByUs } from '../../rollouts/pause/ownership.ts';
import type { PausePlan } from '../../rollouts/pause/plan-pause.ts';
import { whyKeptForSriov } from '../../rollouts/pause/sriov.ts';
import { predicate } from '../../rollouts/sentence.ts';
import type { Passage } from '../../rollouts/window/passage.ts';
import { isGuarded } from '../../rollouts/window/settings.ts';
import type { WindowState } from '../../rollouts/window/state.ts';
import {
  describeDelays,
  describeNewMinorRelease,
  describePassing,
  describeWait,
  describeWindow,
  openCommand,
} from '../../rollouts/window/words.ts';
import { counted, listed, quoted } from '../../text.ts';
import type { Snapshot } from '../rollout/observe.ts';
import { verdict } from './reasons.ts';

export interface Situation {
  rollout: Snapshot;
  state: WindowState;
  passage: Passage;
  pause: PausePlan;
}

const sentences = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' ');

/** The verdict once nothing is left to write. */
export function standingVerdict({ rollout, state, passage, pause }: Situation): Verdict {
  const { pool, change } = rollout;
  const wait = passage === 'waits' ? sentences(describeWait(pool, state, change), ...describeDelays(pool, change)) : '';
  if (state.problem)
    return verdict(
      'WindowUnreadable',
      sentences(state.problem, 'The window stays closed until that is corrected.', wait),
    );
  if (pause.stranded) return verdict(pause.stranded.reason, pause.stranded.message);
  if (state.awaitsPerson) return verdict('ReleaseChanged', describeNewMinorRelease(pool));
  if (wait) return verdict('AwaitingWindow', wait);
  const kept = describeKeptPause(rollout, pause);
  if (kept && (passage !== 'idle' || isPausedByUs(pool)))
    return verdict('PauseStays', sentences(describeWindow(pool, state), kept));
  const standing = verdict(state.times.open ? 'WindowOpen' : 'WindowClosed', describeWindow(pool, state));
  return withNote(standing, passage === 'passes' ? describePassing(pool) : undefined);
}

/** Why the pool is still paused after this plan, although its window does not ask for that. */
function describeKeptPause({ pool }: Snapshot, { change }: PausePlan): string | undefined {
  if (!(change?.patch.spec?.paused ?? pool.spec.paused)) return undefined;
  if (pool.spec.paused && !isPausedByUs(pool))
    return 'Someone else has paused the pool, and Poolwarden never lifts that pause.';
  return whyKeptForSriov(pool) ?? 'The pool stays paused until its new image is ready.';
}

/** The reason for the write that this situation needs, if it needs one. A write that concerns no node gets no Event. */
export function whyWritten(situation: Situation): { why: Verdict; isQuiet?: boolean } {
  const { rollout, state, passage, pause } = situation;
  const { pool, change } = rollout;
  const { annotations } = pool.metadata;
  const ofWindow = describeWindow(pool, state);
  const ofPause = sentences(pause.change?.message, !pause.change && describeKeptPause(rollout, pause));
  const isNewTime = annotations[STARTS_UNTIL] !== state.startsUntil;
  if (passage === 'waits' && pause.change?.reason === 'PoolHeld') return { why: whyPaused(situation) };
  if (passage === 'rolls' && isNewTime) {
    const work =
      change && `In pool ${nameOf(pool)}, ${counted(change.pending.nodesLeft, 'node')} ${predicate(change.forecast)}.`;
    return { why: verdict('WindowOpened', sentences(ofWindow, ofPause, work)) };
  }
  if (passage === 'passes' && annotations[PASSING_TARGET] !== pool.spec.configuration.name)
    return { why: verdict('ChangePasses', sentences(describePassing(pool), pause.change?.message)) };
  if (pause.change) {
    const cause = passage === 'idle' ? 'No node is waiting for the window.' : ofWindow;
    return { why: verdict(pause.change.reason, sentences(cause, pause.change.message)) };
  }
  const message = sentences(
    ofWindow,
    'Poolwarden records that on the pool, for the admission policy that enforces the window.',
    passage === 'waits' && describeWait(pool, state, change),
  );
  return { why: verdict('GuardUpdated', message), isQuiet: isGuarded(pool) && passage !== 'waits' };
}

function whyPaused({ rollout: { pool, change }, state, pause }: Situation): Verdict {
  const wait = sentences(describeWait(pool, state, change), ...describeDelays(pool, change));
  if (pool.spec.paused || !hasMarker(pool) || markerOf(pool)?.yielded)
    return verdict('PausedForWindow', sentences(describeWindow(pool, state), pause.change?.message, wait));
  const names = managersOf(pool, 'paused')
    .map(({ manager }) => manager)
    .filter((name) => name !== FIELD_MANAGER);
  const who = names.length > 0 ? `The field manager ${quoted(listed(names, 3), 100)}` : 'Someone';
  return verdict(
    'PauseRestored',
    `${who} unpaused pool ${nameOf(pool)} outside its maintenance window, so Poolwarden pauses it again. ${wait} To let the nodes update now, open the window: ${openCommand(pool)}`,
  );
}
