import { ADMITS, IGNORE, SKIP_SOAK, SOAK } from '../../annotations.ts';
import { MINUTE_MS, stampOf } from '../../clock.ts';
import { isTrue, nameOf } from '../../openshift/meta.ts';
import { isUpdated, type Pool } from '../../openshift/pools.ts';
import { targetSetAt } from '../../rollouts/history/sighting.ts';
import { idOfSign } from '../../rollouts/signs/sign.ts';
import { switchFault } from '../../switches.ts';
import type { Facts } from '../facts.ts';
import { type Gate, holdsNextNode } from '../gate.ts';
import { isStopped } from '../stop.ts';
import { whyNoWindow } from '../window/gate.ts';
import { isStaged, type Leader, type Staging, stagingOf } from './settings.ts';
import { acceptedIn, configOfSoak, type ShownSign, type Soak, storedSoakOf } from './soak.ts';

/** For this long after Poolwarden last saw the nodes healthy, the guard admits them. */
export const PERMIT_MS = 30 * MINUTE_MS;
/** Pools are rendered one by one, so a pool that goes first may get the same change a little later. */
const RENDER_MS = 2 * MINUTE_MS;

export type Stage = 'waiting' | 'updating' | 'soaking' | 'rolling';

/** Whose turn it is, in a pool that has a canary or waits for other pools. */
export interface Turn {
  soak: Soak;
  staging: Staging;
  stage: Stage;
  /** Null until the soak has begun, and after it. */
  soakEndsAt: string | null;
  /** The signs on the pool's own nodes that nobody has accepted. */
  signs: ShownSign[];
  /** Whether Poolwarden has read the nodes' health within the time of a permit. */
  isSeen: boolean;
  /** Empty once every pool that goes first has finished and soaked. */
  waits: Wait[];
}

/** Why a pool waits for the pool `leader`. With `young`, its own target is too new to tell. */
export interface Wait {
  leader: Leader;
  why: 'young' | 'stopped' | 'pending' | 'unseen' | 'sign' | 'soaking';
  until?: string;
  signs?: ShownSign[];
}

/** Undefined if the pool is not staged, or cannot be. */
export function turnOf(facts: Facts, now: Date): Turn | undefined {
  const { pool, pools, soak, hasGuard } = facts;
  if (!soak || !isStaged(pool) || whyNoWindow(pool, hasGuard)) return undefined;
  const staging = stagingOf(pool, pools);
  const skips = skipsSoak(pool, soak);
  const isFirstStage = soak.stage === 'waiting' || soak.stage === 'updating' || soak.stage === 'soaking';
  const stage = isFirstStage && !skips && staging.soakMs !== undefined ? (soak.stage as Stage) : 'rolling';
  const accepted = acceptedIn(soak, pool);
  const isSoaking = stage === 'soaking' && soak.healthySince;
  return {
    soak,
    staging,
    stage,
    soakEndsAt: isSoaking ? stampOf(Date.parse(isSoaking) + (staging.soakMs ?? 0)) : null,
    signs: soak.signs.filter((sign) => !accepted.has(idOfSign(sign))),
    isSeen: isRecent(soak, now),
    waits: skips ? [] : staging.leaders.flatMap((leader) => waitFor(leader, facts, soak, now) ?? []),
  };
}

export function skipsSoak({ metadata }: Pool, soak: Soak): boolean {
  return !!soak.isProven || metadata.annotations[SKIP_SOAK]?.trim() === configOfSoak(soak);
}

function isRecent({ seenAt, unreadable }: Soak, now: Date): boolean {
  return !unreadable && now.getTime() - Date.parse(seenAt ?? '') < PERMIT_MS;
}

function waitFor(leader: Leader, { pool, pools }: Facts, own: Soak, now: Date): Wait | undefined {
  const other = pools?.find((each) => nameOf(each) === leader.name);
  if (!other) return { leader, why: 'unseen' };
  if (isStopped(other)) return { leader, why: 'stopped' };
  const theirs = storedSoakOf(other);
  const isOfTheirTarget = theirs && configOfSoak(theirs) === other.spec.configuration.name;
  const accepted = acceptedIn(own, pool);
  const signs = isOfTheirTarget ? theirs.signs.filter((sign) => !accepted.has(idOfSign(sign))) : [];
  if (signs.length > 0) return { leader, why: 'sign', signs };
  // A pool that cannot be rendered looks as if nothing were pending.
  if (!isUpdated(other) || isTrue(other.status.conditions, 'RenderDegraded')) return { leader, why: 'pending' };
  if (!isOfTheirTarget) return { leader, why: 'unseen' };
  return waitForSoak(leader, theirs, own, now) ?? waitForRender(leader, pool, own, now);
}

function waitForSoak(leader: Leader, theirs: Soak, own: Soak, now: Date): Wait | undefined {
  if (theirs.stage !== 'finished' && theirs.stage !== 'over') return { leader, why: 'pending' };
  if (theirs.stage === 'finished' && !isRecent(theirs, now)) return { leader, why: 'unseen' };
  // A pool whose signs were all accepted counts as healthy from then on.
  const since = theirs.healthySince ?? own.accepted?.at;
  if (!since) return { leader, why: 'soaking' };
  const end = Date.parse(since) + leader.soakMs;
  const seenUntil = theirs.stage === 'over' ? now.getTime() : Date.parse(theirs.seenAt ?? '');
  return leader.soakMs === 0 || seenUntil >= end ? undefined : { leader, why: 'soaking', until: stampOf(end) };
}

function waitForRender(leader: Leader, pool: Pool, own: Soak, now: Date): Wait | undefined {
  // Each of these times is no earlier than the target. The pool's own is of no use for a change that is only proposed.
  const isPoolsTarget = configOfSoak(own) === pool.spec.configuration.name;
  const since = Math.min(Date.parse(own.since), (isPoolsTarget && Date.parse(targetSetAt(pool))) || now.getTime());
  const end = since + RENDER_MS;
  return now.getTime() >= end ? undefined : { leader, why: 'young', until: stampOf(end) };
}

export function afterGate({ work }: Facts, turn: Turn | undefined): Gate {
  if (!turn || work === 'none' || turn.waits.length === 0) return { name: 'after', state: 'open' };
  const ends = turn.waits.flatMap(({ until }) => until ?? []).sort();
  const until = ends.length === turn.waits.length ? ends.at(-1) : undefined;
  return { name: 'after', state: 'closed', pause: 'begin', until };
}

export function canaryGate(facts: Facts, turn: Turn | undefined, now: Date): Gate {
  if (!turn) return withoutTurn(facts);
  const { soak, staging, stage, signs, isSeen, soakEndsAt } = turn;
  const closed = { name: 'canary', state: 'closed', pause: 'begin' } as const;
  if (facts.work === 'none') return { name: 'canary', state: 'open' };
  if (staging.problem || signs.length > 0 || staysWithoutPermit(facts.pool, now)) return closed;
  if (soak.unreadable) return { ...closed, state: 'unknown' };
  if (stage === 'waiting') return { name: 'canary', state: 'closed', admitsFirst: true };
  if (stage !== 'rolling') return { ...closed, until: soakEndsAt ?? undefined };
  // The nodes are not looked at before the rollout is due, and that is no reason to wait.
  return isSeen || !soak.seenAt ? { name: 'canary', state: 'open' } : { ...closed, state: 'unknown' };
}

/** A mistyped `ignore` keeps Poolwarden from writing, and does not disarm the guard. */
function staysWithoutPermit(pool: Pool, now: Date): boolean {
  const [until = ''] = pool.metadata.annotations[ADMITS]?.split(' ') ?? [];
  return !!switchFault(pool, IGNORE) && !(Date.parse(until) > now.getTime());
}

/** Whatever has happened to the guard, a change that was waiting for its turn must not start because of that. */
function withoutTurn({ pool, hasGuard, work }: Facts): Gate {
  const why = isStaged(pool) && whyNoWindow(pool, hasGuard);
  if (why === 'no-managers' && hasGuard !== false) return { name: 'canary', state: 'closed' };
  const keeps = why === 'no-guard' && work !== 'none' && SOAK in pool.metadata.annotations;
  return keeps ? { name: 'canary', state: 'unknown', pause: 'keep' } : { name: 'canary', state: 'open' };
}

/** What the guard is told. There is no permit unless the other gates are open and the nodes' health was just read. */
export function permitOf({ work }: Facts, turn: Turn | undefined, gates: Gate[]): string | null {
  if (!turn?.isSeen || work === 'none' || gates.some(holdsNextNode)) return null;
  const { seenAt, target, node } = turn.soak;
  const permit = `${stampOf(Date.parse(seenAt ?? '') + PERMIT_MS)} ${target}`;
  if (turn.stage === 'rolling') return permit;
  return node && `${permit} ${node}`;
}

/** Public, as the field `canary` of a pool in `-o json`. */
export interface CanaryStage {
  /** Null if the target needs no canary, or no node can start. */
  node: string | null;
  stage: Stage;
  soakEndsAt: string | null;
}

export function canaryStageOf({ change, work }: Facts, turn: Turn | undefined): CanaryStage | null {
  if (!turn || turn.staging.soakMs === undefined || (!change && work === 'none')) return null;
  const hadNone = turn.stage === 'rolling' && turn.soak.stage === 'waiting';
  return { node: hadNone ? null : turn.soak.node, stage: turn.stage, soakEndsAt: turn.soakEndsAt };
}

/** How much longer the pool waits for soaks, at the least: for those of other pools, and for that of its own canary. */
export function soaksLeft(turn: Turn | undefined, now: Date): { ofOthersMs: number; ownMs: number } {
  const left = (end: string | null | undefined, whole: number): number =>
    end ? Math.max(Date.parse(end) - now.getTime(), 0) : whole;
  return {
    ofOthersMs: Math.max(0, ...(turn?.waits ?? []).map(({ until, leader }) => left(until, leader.soakMs))),
    ownMs: turn && turn.stage !== 'rolling' ? left(turn.soakEndsAt, turn.staging.soakMs ?? 0) : 0,
  };
}

/** The operator's batches, once the canary has one of its own. */
export function withCanaryFirst(batches: string[][], turn: Turn | undefined): string[][] {
  const canary = turn?.stage === 'waiting' || turn?.stage === 'updating' ? turn.soak.node : null;
  if (!canary || !batches.flat().includes(canary)) return batches;
  const size = Math.max(...batches.map((batch) => batch.length));
  const rest = batches.flat().filter((name) => name !== canary);
  return [
    [canary],
    ...Array.from({ length: Math.ceil(rest.length / size) }, (_, n) => rest.slice(n * size, (n + 1) * size)),
  ];
}
