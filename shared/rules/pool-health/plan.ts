import { noWrites, type Plan } from '../../engine/plan.ts';
import {
  commonVerdictOf,
  type Reasons,
  type Verdict,
  verdictsFor,
  withDeadline,
  withNote,
} from '../../engine/verdict.ts';
import { decide, wasArmed } from '../../gates/decision.ts';
import { isPausedByOthers } from '../../gates/ownership.ts';
import { nameOf } from '../../openshift/meta.ts';
import { factsOfHealth, obstaclesOf } from '../../pools/read-health.ts';
import type { Reason, StallReason } from '../../reasons.ts';
import type { Health } from '../../rollouts/health.ts';
import { describePause } from '../../rollouts/obstacles/find.ts';
import type { Remark } from '../../rollouts/remark.ts';
import { clip, listed, shellWord } from '../../text.ts';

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
  AwaitingCapacity: 'waiting',
  AwaitingOperator: 'waiting',
  PoolPaused: 'reported',
  KubeletConfigHidden: 'reported',
  NotStalled: 'unchanged',
} as const satisfies Reasons;

const verdict = verdictsFor(reasons);

export function plan(health: Health, now: Date): Plan {
  const decision = decide(factsOfHealth(health, wasArmed(health.pool)), now);
  const { blockers, warnings } = obstaclesOf(health, decision, now);
  const [first, ...others] = [...blockers.filter(({ wait }) => !wait), ...blockers.filter(({ wait }) => wait)];
  if (first) return noWrites(stalled(pointingToCure(first, nameOf(health.pool)), others));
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

function notStalled(health: Health, warnings: Remark[]): Verdict {
  const having = (reason: Reason): Remark[] => warnings.filter((warning) => warning.reason === reason);
  const hidden = [...having('KubeletConfigHidden'), ...having('ConfigFailed')].slice(0, 3);
  const unseen = having('NotCollected').map(({ kind }) => `${kind}s`);
  const notes = [
    ...hidden.map(({ message }) => message),
    ...(unseen.length > 0
      ? [`Poolwarden could not read all ${unseen.join(' and ')}, so it may have missed one that has failed.`]
      : []),
  ].join(' ');
  // If Poolwarden paused the pool itself, the rule `rollout` reports the pause.
  if (isPausedByOthers(health.pool)) return withNote(verdict('PoolPaused', describePause(health)), notes);
  if (having('KubeletConfigHidden').length > 0) return verdict('KubeletConfigHidden', notes);
  return withNote(verdict('NotStalled', `Poolwarden found nothing that stalls pool ${nameOf(health.pool)}.`), notes);
}
