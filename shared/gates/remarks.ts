import { IGNORE } from '../annotations.ts';
import { nameOf } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import type { Reason } from '../reasons.ts';
import { aboutNode, aboutPool, mentions, type Remark, remark, type Severity } from '../rollouts/remark.ts';
import { switchFault } from '../switches.ts';
import { clip, joinSentences, shellWord } from '../text.ts';
import { describeMistypedSetting, isStaged } from './canary/settings.ts';
import {
  briefOfStage,
  describeNoCanary,
  describeStage,
  describeStagingProblem,
  describeWaitForLeader,
} from './canary/words.ts';
import { type Decision, isClosed, usableOpeningOf } from './decision.ts';
import { isPauseApplied, isPausedByUs, markerOf } from './ownership.ts';
import { isOwnStop, isStopped, stopOf } from './stop.ts';
import { admitsTooMuch, isGuardOpen, type WindowState, type WindowTimes, whyNoWindow } from './window/gate.ts';
import { describeMistypedName, hasWindow, isGuarded } from './window/settings.ts';
import {
  describeDelays,
  describeNewMinorRelease,
  describeNoWindow,
  describePassing,
  describeStop,
  describeStranded,
  describeUnreadable,
  describeWait,
  describeWindow,
  KEPT_FOR_SRIOV,
  openCommand,
  resumeCommand,
  wallClock,
} from './words.ts';

// What the commands say about a decision.

const ENDS_BY_ITSELF = 'Poolwarden ends its own pause at its next event or timed check, once any new image is ready.';
const AWAITS_IMAGE = "Poolwarden paused this pool, and will unpause it when the pool's new image is ready.";
const IGNORE_MISTYPED =
  `The annotation ${IGNORE} is mistyped, or is neither true nor false. Until that is corrected, ` +
  'Poolwarden writes nothing for the pool, so its window does not open.';

const PAUSE_APPLIED =
  "A manifest that is applied to this pool sets spec.paused. Each sync of it can end Poolwarden's pause, or take it " +
  'over so that it never ends. Remove the field from the manifest. To keep a pool paused, use `poolwarden stop`.';

function saying(pool: Pool, severity: Severity, reason: Reason, message: string, brief?: string): Remark {
  return { ...remark(severity, aboutPool(nameOf(pool)), reason, message), brief };
}

/** The stop, the window, the canary, and the pools that go first. */
export function* gateRemarks(decision: Decision): Iterable<Remark> {
  const { facts, window, noWindow } = decision;
  const { pool } = facts;
  const stop = stopOf(pool);
  if (stop)
    yield saying(
      pool,
      isOwnStop(stop) ? 'blocker' : 'warning',
      isOwnStop(stop) ? 'FaultFound' : 'Stopped',
      describeStop(pool, stop),
      `stopped: ${clip(stop.reason, 80)}`,
    );
  if (noWindow)
    yield saying(pool, 'warning', 'WindowNotPossible', describeNoWindow(facts, noWindow), 'its window does nothing');
  const mistyped = !hasWindow(pool) && describeMistypedName(pool);
  if (mistyped) yield saying(pool, 'warning', 'WindowUnreadable', mistyped, 'it has no window');
  if (window) yield* [...onWhatKeepsItClosed(decision, window), ...onPassage(decision, window)];
  yield* onTurn(decision);
}

function* onTurn({ facts, turn, at }: Decision): Iterable<Remark> {
  const { pool, work, hasGuard } = facts;
  const impossible = isStaged(pool) && whyNoWindow(pool, hasGuard);
  if (impossible)
    yield saying(pool, 'warning', 'CanaryNotPossible', describeNoCanary(pool, impossible), 'its canary does nothing');
  const problem = turn
    ? turn.staging.problem && describeStagingProblem(turn.staging.problem)
    : describeMistypedSetting(pool);
  const severity = turn && work !== 'none' ? 'blocker' : 'warning';
  if (problem) yield saying(pool, severity, 'CanaryUnreadable', problem, 'an annotation cannot work');
  if (!turn || problem || work === 'none') return;
  for (const wait of turn.waits)
    yield saying(pool, 'note', 'AwaitingPool', describeWaitForLeader(pool, wait), `waits for pool ${wait.leader.name}`);
  // The message of a stop already has the sign.
  if (isStopped(pool) && turn.signs.length > 0) return;
  const [message, brief] = [describeStage(facts, turn, at), briefOfStage(turn)];
  if (turn.signs.length > 0 || turn.soak.unreadable) yield saying(pool, 'warning', 'AwaitingHealth', message, brief);
  else if (turn.stage !== 'rolling') yield saying(pool, 'note', 'AwaitingCanary', message, brief);
  else if (turn.waits.length === 0) yield saying(pool, 'note', 'RollingOut', message);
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
  const { passage, zone } = window;
  if (passage === 'waits') {
    const opensAt = usableOpeningOf(decision);
    const brief = opensAt ? `waits for ${wallClock(opensAt, zone).join(', ')}` : 'waits for its window';
    yield saying(pool, 'note', 'AwaitingWindow', describeWait(decision, window), brief);
    yield* describeDelays(facts).map((message) => saying(pool, 'warning', 'WindowDelays', message));
    return;
  }
  const isForTurn =
    !!decision.turn && decision.gates.some(({ name, pause }) => pause && ['canary', 'after'].includes(name));
  if (isPausedByUs(pool) && !stranded && !isStopped(pool) && !isForTurn) {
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

/** Poolwarden's pause, as far as `gateRemarks` does not explain it. */
export function* pauseRemarks(decision: Decision): Iterable<Remark> {
  const { facts, keeper, window, stranded } = decision;
  const { pool, image } = facts;
  if ((keeper !== 'rollout' || image.asksForPause || isStopped(pool)) && isPauseApplied(pool))
    yield saying(pool, 'warning', 'PauseApplied', PAUSE_APPLIED, 'a manifest sets spec.paused');
  if (isStopped(pool)) return;
  if (stranded && !window) {
    const { reason, message } = describeStranded(facts, stranded);
    yield saying(pool, 'warning', reason, message, 'only a person can unpause it');
  }
  const awaitsImage =
    (keeper === 'rollout' && !!markerOf(pool)?.target) || (image.asksForPause && image.state !== 'ready');
  if (!stranded && isPausedByUs(pool) && awaitsImage)
    yield saying(pool, 'warning', 'PoolHeld', AWAITS_IMAGE, 'paused until its image is ready');
}

/** The guard knows only what the rule has told it. This warns where that is not the decision for the time `now`. */
export function unenforced({ facts: { pool }, window }: Decision, now: Date): Remark[] {
  if (!window) return [];
  const name = nameOf(pool);
  const cure = `If this lasts, check \`poolwarden status\`, and run: poolwarden run window ${shellWord(name)}`;
  if (admitsTooMuch(pool, window, now)) {
    const problem = `Poolwarden has not acted on the present window of pool ${name}, so nodes can still start outside it.`;
    return [saying(pool, 'warning', 'WindowNotEnforced', `${problem} ${cure}`, 'its window is not enforced')];
  }
  if (!isGuarded(pool) && window.passage !== 'rolls') {
    const problem = `Poolwarden has not seen the window of pool ${name} yet. The window does not open until it has.`;
    return [saying(pool, 'warning', 'WindowNotEnforced', `${problem} ${cure}`, 'its window is not seen yet')];
  }
  if (window.passage !== 'rolls' || isGuardOpen(pool, now)) return [];
  const problem =
    `The window of pool ${name} is due, but no node can start until Poolwarden has opened it. ` +
    'That takes up to ten minutes.';
  return [saying(pool, 'warning', 'WindowNotEnforced', `${problem} ${cure}`, 'its window is not opened yet')];
}

/** What every view of a pool carries of its decision. `settings` are the annotations as they are written. */
interface Shown {
  window: WindowTimes | null;
  settings: Record<'window' | 'canary' | 'after', string | null>;
  remarks: Remark[];
}

/**
 * Which of a pool's standing protections are known to be in force. A freeze alone, or a window that never closes, keeps no
 * reboot for a chosen time. A stop or a pause is no protection either, because it holds only for now.
 */
export function protectionOf({ window, settings, remarks }: Shown): { byWindow: boolean; byTurn: boolean } {
  const closes = !!window && settings.window !== null && (!window.open || !!window.closesAt);
  return {
    byWindow: closes && !mentions(remarks, 'WindowNotEnforced'),
    byTurn: (settings.canary ?? settings.after) !== null && !mentions(remarks, 'CanaryNotPossible'),
  };
}

/** Once it is known that a rollout needs several openings, no remark may say that it ends in the first. */
export function withOpenings(remarks: Remark[], decision: Decision, openings: number | null): Remark[] {
  const { window } = decision;
  if (!window || !openings || openings === 1) return remarks;
  return remarks.map((each) => {
    if (each.reason === 'AwaitingWindow') return { ...each, message: describeWait(decision, window, openings) };
    if (each.reason !== 'WindowOpen') return each;
    return { ...each, message: `${each.message} The rollout needs ${openings} windows, counting this one.` };
  });
}

/** These keep a rollout from starting or from ending, but are only warnings while the pool waits. */
const BLOCKS_LATER: Reason[] = ['NoCapacity', 'DrainBlocked'];

/** Says of an obstacle that the nodes will meet it in the next opening. */
export function withOpeningAhead(each: Remark, decision: Decision): Remark {
  const { window } = decision;
  const opensAt = window?.passage === 'waits' && usableOpeningOf(decision);
  if (!opensAt || !each.brief || !BLOCKS_LATER.includes(each.reason)) return each;
  return {
    ...each,
    brief: `${each.brief}, and will block the reboots of ${wallClock(opensAt, window.zone).join(', ')}`,
  };
}

/** The guard takes the time from a node's managedFields, and the operator gives up at the first node that is refused. */
export function unstampedNodes({ facts, window, turn }: Decision, names: Set<string>): Remark[] {
  if (!turn && (!window || window.passage === 'passes')) return [];
  const refused = facts.waiting.nodes.map(nameOf).filter((name) => names.has(name));
  return refused.map((name) => {
    const manifest = JSON.stringify({ apiVersion: 'v1', kind: 'Node', metadata: { name } });
    const message =
      `Node ${name} has no metadata.managedFields. Without them the guard cannot tell the time, so it refuses this ` +
      'node even in an open window, and the rollout cannot go on. ' +
      `To add them: echo ${shellWord(manifest)} | oc apply --server-side -f -`;
    return {
      ...remark('blocker', aboutNode(name), 'NodeWithoutManagers', message),
      brief: `the guard refuses ${name}`,
    };
  });
}

/** The cures of these send a node to another config. */
const CURED_BY_ROLLOUT: Reason[] = ['NodeDegraded', 'NodeConfigMissing', 'NodeNotReady', 'PoolDegraded'];

/** The advice comes first, so that the message still ends with its own command. */
export function withGateAdvice<R extends Remark>(blocker: R, decision: Decision): R {
  if (!CURED_BY_ROLLOUT.includes(blocker.reason)) return blocker;
  const { pool } = decision.facts;
  const ofStop =
    'The pool is stopped, so the operator sends no node to a corrected config. ' +
    `Once the pool has the right target, run \`${resumeCommand(pool)}\`.`;
  const ofWindow =
    "The pool's maintenance window is closed. If the cure drains or reboots a node, " +
    `first open the window with \`${openCommand(pool)}\`.`;
  const message = joinSentences(isStopped(pool) && ofStop, isClosed(decision, 'window') && ofWindow, blocker.message);
  return { ...blocker, message };
}
