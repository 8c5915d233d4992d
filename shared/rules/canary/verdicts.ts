import { ADMITS, AFTER, CANARY, STARTS_UNTIL } from '../../annotations.ts';
import { stampOf } from '../../clock.ts';
import type { Step } from '../../engine/plan.ts';
import { lookAgainIn, type Reasons, type Verdict, verdictsFor, withDeadline, withNote } from '../../engine/verdict.ts';
import type { Turn } from '../../gates/canary/gate.ts';
import { describeMistypedSetting } from '../../gates/canary/settings.ts';
import { type Soak, storedSoakOf } from '../../gates/canary/soak.ts';
import {
  describeNoCanary,
  describeSigns,
  describeStagingProblem,
  describeTurn,
  skipCommand,
} from '../../gates/canary/words.ts';
import type { Decision } from '../../gates/decision.ts';
import { holdsNextNode } from '../../gates/gate.ts';
import { isStopped } from '../../gates/stop.ts';
import { whyNoWindow } from '../../gates/window/gate.ts';
import { describeStranded } from '../../gates/words.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { joinSentences, named, shellWord } from '../../text.ts';
import { stoppedVerdict } from '../pool-write.ts';
import { reasons as ofWindows, whyPauseChanges } from '../window/verdicts.ts';

// On a pool that also has a window, this rule makes the writes for both, and so can give the window's reasons.
const { NoWindow: _, ...windowReasons } = ofWindows;

export const reasons = {
  ...windowReasons,
  CanaryAdmitted: 'changed',
  CanaryStarted: 'changed',
  NodesAdmitted: 'changed',
  PausedForTurn: 'changed',
  PoolStopped: 'changed',
  SoakNoted: 'changed',
  CanaryUnreadable: 'blocked',
  CanaryNotPossible: 'blocked',
  CanaryNotStarted: 'blocked',
  HealthUnreadable: 'blocked',
  AwaitingCanary: 'waiting',
  AwaitingPool: 'waiting',
  AwaitingHealth: 'waiting',
  RollingOut: 'reported',
  PoolWatched: 'reported',
  NoRollout: 'unchanged',
  NoCanary: 'unchanged',
} as const satisfies Reasons;

export const verdict = verdictsFor(reasons);

/** The verdict once nothing is left to write. `ofWindow` is what the rule `window` would say. */
export function standingVerdict(decision: Decision, ofWindow: Verdict, now: Date): Verdict {
  const { facts, turn, window, stranded } = decision;
  const { pool } = facts;
  const stop = stoppedVerdict(pool);
  if (stop) return stop;
  if (!turn)
    return verdict('CanaryNotPossible', describeNoCanary(pool, whyNoWindow(pool, facts.hasGuard) ?? 'no-guard'));
  if (turn.staging.problem) return verdict('CanaryUnreadable', describeStagingProblem(turn.staging.problem));
  if (stranded) return verdict('HoldStranded', describeStranded(facts, stranded).message);
  if (window && ofWindow.outcome === 'blocked') return ofWindow;
  if (facts.work === 'none') return verdict('NoRollout', `No node of pool ${nameOf(pool)} is waiting for a change.`);
  const ofTurn = verdictOfTurn(decision, turn, now);
  const awaitsWindow = window?.passage === 'waits' && !turn.soak.unreadable;
  return soonAgain(
    awaitsWindow ? withNote(ofWindow, ofTurn.message) : ofTurn,
    decision.gates.map(({ until }) => until),
    now,
  );
}

/** Only observe mode and a dry run end with this, and there the pool is not stopped. */
export function wouldStop(pool: Pool, reason: string): Verdict {
  return verdict(
    'FaultFound',
    `${reason} It would stop pool ${nameOf(pool)}, but has written nothing. To stop the pool yourself: ` +
      `poolwarden stop ${shellWord(nameOf(pool))}`,
  );
}

function verdictOfTurn(decision: Decision, turn: Turn, now: Date): Verdict {
  const { pool } = decision.facts;
  const { soak, stage, signs, waits } = turn;
  const message = describeTurn(decision.facts, turn, now);
  if (soak.unreadable) return unreadable(message);
  if (waits.length > 0) return verdict('AwaitingPool', message);
  if (signs.length > 0) return verdict('AwaitingHealth', message);
  if (stage === 'rolling') return verdict('RollingOut', message);
  const waiting = verdict('AwaitingCanary', message);
  if (stage !== 'waiting' || decision.gates.some(holdsNextNode)) return waiting;
  const overdue = verdict('CanaryNotStarted', describeLateCanary(pool, soak.node));
  return withDeadline(waiting, { about: `${soak.target} ${soak.node}`, overdue });
}

function describeLateCanary(pool: Pool, node: string | null): string {
  const cause = node
    ? `The guard admits only node ${node}, and the Machine Config Operator keeps picking another one or none. ` +
      'It picks at random if maxUnavailable leaves room for every node, so lower that.'
    : 'No node is available.';
  return (
    `The canary of pool ${nameOf(pool)} has not started in 15 minutes, although nothing of Poolwarden's holds it. ${cause} ` +
    `\`poolwarden pools\` shows what else is in the way. To go on without a canary: ${skipCommand(pool)}`
  );
}

function unreadable(message: string): Verdict {
  const overdue = verdict('HealthUnreadable', `The nodes' health has been unknown for over 15 minutes. ${message}`);
  return withDeadline(verdict('AwaitingHealth', message), { about: 'health', overdue });
}

/** No event comes when a soak ends. One that ends later than this is found by a sweep. */
const SOON_MS = 40_000;

function soonAgain(standing: Verdict, ends: (string | undefined)[], now: Date): Verdict {
  const waitsMs = ends.map((end) => Date.parse(end ?? '') - now.getTime()).filter((ms) => ms > 0 && ms <= SOON_MS);
  return waitsMs.length > 0 ? lookAgainIn(Math.min(...waitsMs), standing) : standing;
}

/** The reason for the write. `before` is the pool as it was read, and `ofWindow` the write that its window alone needs. */
export function whyWritten(
  decision: Decision,
  before: Pool,
  ofWindow: Step | undefined,
  now: Date,
): { why: Verdict; isQuiet?: boolean } {
  const { facts, turn, window, pause, annotations } = decision;
  const { pool } = facts;
  if (isStopped(pool) && !isStopped(before))
    return { why: verdict('PoolStopped', stoppedVerdict(pool)?.message ?? '') };
  const message = describeTurn(facts, turn, now);
  const isNews = stepOf(storedSoakOf(before)) !== stepOf(turn?.soak);
  const isNewPermit = !!annotations[ADMITS] && (isNews || !(ADMITS in before.metadata.annotations));
  if (isNewPermit && turn?.stage === 'waiting') return { why: verdict('CanaryAdmitted', message) };
  const opensWindow = window?.passage === 'rolls' && pool.metadata.annotations[STARTS_UNTIL] !== window.startsUntil;
  if (ofWindow && (opensWindow || (window?.passage === 'waits' && pause)))
    return { ...ofWindow, why: withNote(ofWindow.why, message) };
  // The waits between two nodes come and go many times in one rollout.
  if (isNewPermit) return { why: verdict('NodesAdmitted', message), isQuiet: !isNews };
  if (isNews && turn?.stage === 'updating') return { why: verdict('CanaryStarted', message) };
  if (!pause)
    return { why: verdict('SoakNoted', message || NOTES_PROGRESS), isQuiet: !isNews || turn?.stage !== 'soaking' };
  const isForTurn = decision.gates.some((gate) => gate.pause === 'begin' && ['canary', 'after'].includes(gate.name));
  if (!isForTurn || isStopped(pool) || pause.action === 'forget') return { why: whyPauseChanges(decision) };
  return { why: verdict('PausedForTurn', `Poolwarden pauses the pool. ${message}`), isQuiet: !isNews };
}

function stepOf(soak: Soak | undefined): string {
  return [soak?.target, soak?.stage, soak?.node].join(' ');
}

const NOTES_PROGRESS = 'Poolwarden brings its annotations for the canary and the guard up to date.';

export function withoutCanary(pool: Pool): Verdict {
  const mistyped = describeMistypedSetting(pool);
  if (mistyped) return verdict('CanaryUnreadable', `${mistyped} It does nothing until then.`);
  return verdict('NoCanary', `Pool ${nameOf(pool)} has no canary, and no pool waits for it.`);
}

export function onlyWatched(pool: Pool): Verdict {
  return verdict('NoRollout', `Another pool waits for pool ${nameOf(pool)}, which has no canary of its own.`);
}

/** For a pool that only goes before others. */
export function watching(pool: Pool, soak: Soak, followers: { pool: Pool; soakMs: number }[], now: Date): Verdict {
  if (soak.stage === 'over') return onlyWatched(pool);
  const names = named(
    'pool',
    followers.map((each) => nameOf(each.pool)),
    3,
  );
  const opening = `Poolwarden watches the health of pool ${nameOf(pool)}, for ${names}.`;
  if (soak.unreadable) return unreadable(`${opening} ${soak.unreadable}`);
  const standing = verdict(
    'PoolWatched',
    joinSentences(opening, soak.signs.length > 0 && `There, ${describeSigns(soak.signs)}.`),
  );
  const since = soak.stage === 'finished' && soak.healthySince;
  return soonAgain(standing, since ? followers.map(({ soakMs }) => stampOf(Date.parse(since) + soakMs)) : [], now);
}

/** In observe mode, a guard that is still installed would admit no node any more. */
export function neverAdmitted(pool: Pool): Verdict {
  return verdict(
    'HoldStranded',
    `Poolwarden may not write to pool ${nameOf(pool)}, so it gives no permit, and the guard keeps the nodes from ` +
      `updating. Turn the writes back on, or remove the annotations ${CANARY} and ${AFTER}.`,
  );
}
