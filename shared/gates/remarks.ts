import { IGNORE, STARTS_UNTIL } from '../annotations.ts';
import { nameOf } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import type { Reason } from '../reasons.ts';
import type { Remark, Severity } from '../rollouts/remark.ts';
import { aboutPool, remark } from '../rollouts/remark.ts';
import { switchFault } from '../switches.ts';
import { shellWord } from '../text.ts';
import type { Decision } from './decision.ts';
import { isClosed } from './decision.ts';
import { isPausedByUs } from './ownership.ts';
import type { WindowState } from './window/gate.ts';
import { isGuardOpen, isLetThrough } from './window/gate.ts';
import { describeMistypedName, hasWindow } from './window/settings.ts';
import {
  describeDelays,
  describeNewMinorRelease,
  describeNoWindow,
  describePassing,
  describeStranded,
  describeUnreadable,
  describeWait,
  describeWindow,
  KEPT_FOR_SRIOV,
  openCommand,
  wallClock,
} from './words.ts';

// What the commands say about a decision.

const ENDS_BY_ITSELF = 'Poolwarden ends its own pause at its next event or timed check, once any new image is ready.';
const AWAITS_IMAGE = "Poolwarden paused this pool, and will unpause it when the pool's new image is ready.";
const IGNORE_MISTYPED =
  `The annotation ${IGNORE} is mistyped, or is neither true nor false. Until that is corrected, ` +
  'Poolwarden writes nothing for the pool, so its window does not open.';

function saying(pool: Pool, severity: Severity, reason: Reason, message: string, brief?: string): Remark {
  return { ...remark(severity, aboutPool(nameOf(pool)), reason, message), brief };
}

export function* windowRemarks(decision: Decision): Iterable<Remark> {
  const { facts, window, noWindow } = decision;
  const { pool } = facts;
  if (noWindow)
    yield saying(pool, 'warning', 'WindowNotPossible', describeNoWindow(facts, noWindow), 'its window does nothing');
  const mistyped = !hasWindow(pool) && describeMistypedName(pool);
  if (mistyped) yield saying(pool, 'warning', 'WindowUnreadable', mistyped, 'it has no window');
  if (!window) return;
  yield* onWhatKeepsItClosed(decision, window);
  yield* onPassage(decision, window);
}

function* onWhatKeepsItClosed({ facts, stranded }: Decision, window: WindowState): Iterable<Remark> {
  const { pool } = facts;
  if (window.problem) {
    const severity = window.passage === 'waits' ? 'blocker' : 'warning';
    yield saying(pool, severity, 'WindowUnreadable', describeUnreadable(window.problem), 'its window cannot be read');
  }
  const stuck = switchFault(pool, IGNORE) ? IGNORE_MISTYPED : stranded && describeStranded(facts, stranded).message;
  if (stuck) yield saying(pool, 'warning', 'HoldStranded', stuck, 'its window will not open');
  if (window.awaitsPerson)
    yield saying(pool, 'warning', 'ReleaseChanged', describeNewMinorRelease(pool), 'waits for a person');
}

function* onPassage(decision: Decision, window: WindowState): Iterable<Remark> {
  const { facts, stranded } = decision;
  const { pool } = facts;
  const { passage, times, zone } = window;
  if (passage === 'waits') {
    const brief = times.opensAt ? `waits for ${wallClock(times.opensAt, zone).join(', ')}` : 'waits for its window';
    yield saying(pool, 'note', 'AwaitingWindow', describeWait(decision, window), brief);
    yield* describeDelays(facts).map((message) => saying(pool, 'warning', 'WindowDelays', message));
    return;
  }
  if (isPausedByUs(pool) && !stranded) {
    const cause = passage === 'idle' ? 'No node is waiting for the window.' : 'The window allows the change.';
    yield saying(
      pool,
      'note',
      'PauseStays',
      isClosed(decision, 'sriov') ? KEPT_FOR_SRIOV : `${cause} ${ENDS_BY_ITSELF}`,
    );
  }
  if (passage === 'passes') yield saying(pool, 'note', 'ChangePasses', describePassing(decision));
  if (passage === 'rolls') yield saying(pool, 'note', 'WindowOpen', describeWindow(pool, window));
}

/** Poolwarden's pause, as far as `windowRemarks` does not explain it. */
export function* pauseRemarks(decision: Decision): Iterable<Remark> {
  const { facts, keeper, window, stranded } = decision;
  const { pool, image } = facts;
  if (stranded && !window) {
    const { reason, message } = describeStranded(facts, stranded);
    yield saying(pool, 'warning', reason, message, 'only a person can unpause it');
  }
  const awaitsImage = keeper === 'rollout' || (image.asksForPause && image.state !== 'ready');
  if (!stranded && isPausedByUs(pool) && awaitsImage)
    yield saying(pool, 'warning', 'PoolHeld', AWAITS_IMAGE, 'paused until its image is ready');
}

/** The guard knows only what the rule has told it. This warns where that is not the decision for the time `now`. */
export function unenforced({ facts: { pool }, window }: Decision, now: Date): Remark[] {
  if (!window) return [];
  const name = nameOf(pool);
  const cure = `If this lasts, check \`poolwarden status\`, and run: poolwarden run window ${shellWord(name)}`;
  const told = Date.parse(pool.metadata.annotations[STARTS_UNTIL] ?? '');
  const stopsInTime = told <= Math.max(Date.parse(window.startsUntil), now.getTime());
  if (!stopsInTime || (window.passage === 'waits' && isLetThrough(pool))) {
    const problem = `Poolwarden has not acted on the present window of pool ${name}, so nodes can still start outside it.`;
    return [saying(pool, 'warning', 'WindowNotEnforced', `${problem} ${cure}`, 'its window is not enforced')];
  }
  if (window.passage !== 'rolls' || isGuardOpen(pool, now)) return [];
  const problem =
    `The window of pool ${name} is due, but no node can start until Poolwarden has opened it. ` +
    'That takes up to ten minutes.';
  return [saying(pool, 'warning', 'WindowNotEnforced', `${problem} ${cure}`, 'its window is not opened yet')];
}

/** The cures of these send a node to another config. */
const CURED_BY_ROLLOUT: Reason[] = ['NodeDegraded', 'NodeConfigMissing', 'NodeNotReady', 'PoolDegraded'];

/** The advice comes first, so that the message still ends with its own command. */
export function withGateAdvice<R extends Remark>(blocker: R, decision: Decision): R {
  if (!CURED_BY_ROLLOUT.includes(blocker.reason) || !isClosed(decision, 'window')) return blocker;
  const advice =
    "The pool's maintenance window is closed. If the cure drains or reboots a node, " +
    `first open the window with \`${openCommand(decision.facts.pool)}\`.`;
  return { ...blocker, message: `${advice} ${blocker.message}` };
}
