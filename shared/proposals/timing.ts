import { ifKnown } from '../errors.ts';
import { type Decision, isClosed, isHeld, staysPaused } from '../gates/decision.ts';
import type { Node } from '../openshift/core.ts';
import { nameOf } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import type { Reason } from '../reasons.ts';
import { differences } from '../rollouts/differences.ts';
import { type Cost, costOf, worstOf } from '../rollouts/forecast.ts';
import type { Rollout } from '../rollouts/health.ts';
import { hasBadMaxUnavailable } from '../rollouts/node-order.ts';
import { aboutPool, type Remark, remark, type Severity } from '../rollouts/remark.ts';
import { predicate } from '../rollouts/sentence.ts';
import { counted } from '../text.ts';
import type { Draft } from './draft.ts';
import { forecastFromNodes, nodesPaying, osConfigOf } from './forecast-pool.ts';
import type { PresentPool } from './present.ts';
import { judgeGates } from './window.ts';

interface Timing {
  /** Whether the proposal ends a pause or a closed window that keeps a pending change from the nodes. */
  liftsPause: boolean;
  decision: Decision;
  remarks: Remark[];
}

type Change = Rollout['change'];

/**
 * The cost for the nodes as they are now, if that is lower than the cost of `change`, because the proposal takes back
 * something that is still pending.
 */
export function remainingAfter(change: Change, today: PresentPool | undefined, draft: Draft): Change {
  if (!change || !mayTakeBack(change, today, draft)) return undefined;
  const fromNodes = forecastFromNodes(change, draft);
  return fromNodes && isCheaper(fromNodes, change) ? fromNodes : undefined;
}

export function payingAfter(
  changes: Record<'change' | 'remaining', Change>,
  today: PresentPool | undefined,
  draft: Draft,
): Node[] | undefined {
  const change = changes.remaining ?? changes.change;
  const nodes = change && mayTakeBack(change, today, draft) ? nodesPaying(change, draft) : undefined;
  return nodes?.length ? nodes : undefined;
}

function mayTakeBack(change: NonNullable<Change>, today: PresentPool | undefined, draft: Draft): boolean {
  return !!today && !!pendingIn(today) && !change.forecast.rebuild && !osConfigOf(today.pool, draft);
}

function isCheaper(one: NonNullable<Change>, other: NonNullable<Change>): boolean {
  const costIn = ({ forecast, readOnlyPaths }: NonNullable<Change>): Cost =>
    readOnlyPaths.length > 0 ? 'fails' : costOf(forecast);
  if (costIn(one) !== costIn(other)) return worstOf([costIn(one), costIn(other)]) === costIn(other);
  return one.readOnlyPaths.length === 0 && one.effects.length === 0 && other.effects.length > 0;
}

function pendingIn(today: PresentPool | undefined): Change {
  return ifKnown(today?.rollout)?.change;
}

/** How the proposal meets a pause, and a rollout that is already pending. */
export function timingOf(
  pool: Pool,
  today: PresentPool | undefined,
  { change, remaining }: Record<'change' | 'remaining', Change>,
  draft: Draft,
  exists: boolean,
): Timing {
  const pending = pendingIn(today);
  const { before, after, proposed, remarks } = judgeGates(pool, today, { change, remaining }, draft);
  const liftsPause = exists && !!before && keepsNodesBack(before) && !keepsNodesBack(after);
  const say = (severity: Severity, reason: Reason, message: string): void => {
    remarks.push(remark(severity, aboutPool(nameOf(pool)), reason, message));
  };
  if (liftsPause && pending && !remaining) say('warning', 'StartsPending', describeStart(before, pending));
  if (change && awaitsUnpause(proposed)) say('note', 'HeldByPause', HELD_BY_PAUSE);
  if (remaining) say('note', 'TakesBackPending', TAKES_BACK_UNSTARTED);
  else if (change && pending && isTakenBack(pending, change)) say('note', 'TakesBackPending', TAKES_BACK);
  else if (change && pending?.forecast.reboot) say('note', 'RidesAlong', describeRidingAlong(pending));
  return { liftsPause, decision: proposed, remarks };
}

function keepsNodesBack(decision: Decision): boolean {
  const { facts, window } = decision;
  // A closed window holds nothing back while no node is left to start.
  const isIdle = window?.passage === 'idle' && !isClosed(decision, 'stop');
  return (isIdle ? staysPaused(decision) : isHeld(decision)) || hasBadMaxUnavailable(facts.pool);
}

function awaitsUnpause(decision: Decision): boolean {
  return isClosed(decision, 'pause') || (!!decision.stranded && !isClosed(decision, 'stop'));
}

const HELD_BY_PAUSE = 'The pool is paused, so this change reaches no node until someone unpauses the pool.';
const TAKES_BACK_UNSTARTED =
  'The proposal takes back a pending change that no node has yet. This is true only until a node starts that update. ' +
  'To be sure, have the pool paused until the proposal is rendered.';
const TAKES_BACK =
  'The proposal takes back the change that is pending in the pool. ' +
  'A node that has not yet started the pending update will not need to update at all.';

function describeStart(before: Decision, { pending, forecast }: NonNullable<Change>): string {
  const work = `${counted(pending.nodesLeft, 'node')} ${predicate(forecast)}`;
  return `The proposal ${describeRelease(before)}. This starts a change that is already pending: ${work}.`;
}

function describeRidingAlong({ pending }: NonNullable<Change>): string {
  return (
    `A reboot is already pending for ${counted(pending.nodesLeft, 'node')}. ` +
    'A node that has not yet started that update gets both changes in one reboot.'
  );
}

function isTakenBack(pending: NonNullable<Rollout['change']>, change: NonNullable<Rollout['change']>): boolean {
  if (change.gap || change.pending.estimated?.length || change.forecast.rebuild) return false;
  const { fields, files, units, passwd, gap } = differences(pending.pending.from, change.pending.to);
  return fields.length + files.length + units.length === 0 && !passwd && !gap;
}

/** What a proposal must have done, for a pool that was held in this way to go on. */
function describeRelease(before: Decision): string {
  if (isClosed(before, 'stop')) return 'resumes the pool';
  if (before.window?.passage === 'waits') return 'removes or opens the window of the pool';
  if (isClosed(before, 'canary') || isClosed(before, 'after')) return 'ends the wait for a canary or for another pool';
  return before.facts.pool.spec.paused ? 'unpauses the pool' : 'corrects the maxUnavailable of the pool';
}
