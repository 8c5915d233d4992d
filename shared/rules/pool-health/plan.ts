import { noWrites, type Plan } from '../../engine/plan.ts';
import {
  commonVerdictOf,
  type Reasons,
  type Verdict,
  verdictsFor,
  withDeadline,
  withNote,
} from '../../engine/verdict.ts';
import { type Decision, decide, dueOpeningOf, wasArmed } from '../../gates/decision.ts';
import { isPausedByOthers } from '../../gates/ownership.ts';
import { describeWait } from '../../gates/words.ts';
import { nameOf } from '../../openshift/meta.ts';
import { factsOfHealth, obstaclesOf } from '../../pools/read-health.ts';
import type { Reason, StallReason } from '../../reasons.ts';
import { describePause } from '../../rollouts/obstacles/find.ts';
import type { Remark } from '../../rollouts/remark.ts';
import { clip, listed, shellWord } from '../../text.ts';
import type { Snapshot } from './observe.ts';

export const reasons = {
  NodeDegraded: 'blocked',
  NodeConfigMissing: 'blocked',
  RenderDegraded: 'blocked',
  BuildFailed: 'blocked',
  BuildMissing: 'blocked',
  PoolDegraded: 'blocked',
  ConfigFailed: 'blocked',
  ConfigUnobserved: 'blocked',
  NoCapacity: 'blocked',
  NodeNotReady: 'blocked',
  DrainStuck: 'blocked',
  BadMaxUnavailable: 'blocked',
  NodeInTwoPools: 'blocked',
  CertificateHeld: 'blocked',
  RebootsWillBeBlocked: 'blocked',
  AwaitingCapacity: 'waiting',
  AwaitingOperator: 'waiting',
  PoolPaused: 'reported',
  KubeletConfigHidden: 'reported',
  NotStalled: 'unchanged',
} as const satisfies Reasons;

const verdict = verdictsFor(reasons);

export function plan(health: Snapshot, now: Date): Plan {
  const decision = decide(factsOfHealth(health, wasArmed(health.pool)), now);
  const { blockers, warnings } = obstaclesOf(health, decision, now);
  const [first, ...others] = [...blockers.filter(({ wait }) => !wait), ...blockers.filter(({ wait }) => wait)];
  if (first) return noWrites(stalled(pointingToCure(first, nameOf(health.pool)), others));
  const ahead = blockedAhead(health, decision, warnings);
  if (ahead) return noWrites(ahead);
  const gap = health.gapInNodes ?? health.rollout.gap;
  return noWrites(gap ? commonVerdictOf(gap) : notStalled(health, warnings));
}

/** The steps are too long for an Event. The message of `NoCapacity` already ends with its one command. */
function pointingToCure(blocker: Remark<StallReason>, pool: string): Remark<StallReason> {
  const { cure, reason, message } = blocker;
  if (!cure || reason === 'NoCapacity') return blocker;
  return { ...blocker, message: `${message} ${cure.cause} To see the cure: poolwarden pools ${shellWord(pool)}` };
}

/** An Event's message is cut at 1,024 bytes. This much is left for the blockers after the fixed sentences. */
const ROOM_FOR_BLOCKERS = 850;
const SHORTEST_BRIEF = 40;
const MOST_OTHERS = 3;

/**
 * The main blocker comes last, so that the message ends with its command. The other blockers are shortened, so that
 * they do not push that command out of an Event.
 */
function withOtherBlockers(message: string, others: Remark[]): string {
  if (others.length === 0) return message;
  const room = (ROOM_FOR_BLOCKERS - Buffer.byteLength(message)) / Math.min(others.length, MOST_OTHERS);
  const briefs = others.map(({ brief }) => clip(brief ?? '', Math.max(Math.floor(room), SHORTEST_BRIEF)));
  return `Several problems block this pool. Fix these later: ${listed(briefs, MOST_OTHERS)}. Fix this one first. ${message}`;
}

function stalled({ reason, message, wait }: Remark<StallReason>, others: Remark[]): Verdict {
  const all = withOtherBlockers(message, others);
  if (!wait) return verdict(reason, all);
  const overdue = verdict(reason, `The pool has been stalled for over 15 minutes. ${all}`);
  return withDeadline(verdict(reason === 'NoCapacity' ? 'AwaitingCapacity' : 'AwaitingOperator', all), {
    ...wait,
    overdue,
  });
}

/** What is no stall while the window is closed, but will be one when it opens. */
function blockedAhead({ budgets, behind }: Snapshot, decision: Decision, warnings: Remark[]): Verdict | undefined {
  if (!budgets || !decision.window || !dueOpeningOf(decision)) return undefined;
  // An unavailable node that already has the change only slows the others down, unless it leaves them no capacity.
  const blocks = ({ reason, name }: Remark): boolean =>
    reason === 'NodeUnavailable'
      ? behind.some((node) => nameOf(node) === name)
      : reason === 'NoCapacity' || reason === 'DrainBlocked';
  const [first, ...others] = [...warnings, ...budgets].filter(blocks);
  if (!first) return undefined;
  const due = `${describeWait(decision, decision.window)} As things stand, that will be blocked.`;
  return verdict('RebootsWillBeBlocked', `${due} ${withOtherBlockers(first.message, others)}`);
}

function notStalled(health: Snapshot, warnings: Remark[]): Verdict {
  const having = (reason: Reason): Remark[] => warnings.filter((warning) => warning.reason === reason);
  const hidden = [...having('KubeletConfigHidden'), ...having('ConfigFailed')].slice(0, 3);
  const unseen = having('NotCollected').map(({ kind }) => `${kind}s`);
  const uncheckedBudgets = (health.budgets ?? []).filter(({ reason }) => reason === 'NotCollected').slice(0, 1);
  const notes = [
    ...[...hidden, ...uncheckedBudgets].map(({ message }) => message),
    ...(unseen.length > 0
      ? [`Poolwarden could not read all ${unseen.join(' and ')}, so it may have missed one that has failed.`]
      : []),
  ].join(' ');
  // If Poolwarden paused the pool itself, the rule `rollout` reports the pause.
  if (isPausedByOthers(health.pool)) return withNote(verdict('PoolPaused', describePause(health)), notes);
  if (having('KubeletConfigHidden').length > 0) return verdict('KubeletConfigHidden', notes);
  return withNote(verdict('NotStalled', `Poolwarden found nothing that stalls pool ${nameOf(health.pool)}.`), notes);
}
