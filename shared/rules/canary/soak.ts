import { CANARY } from '../../annotations.ts';
import { MINUTE_MS, stampOf } from '../../clock.ts';
import { grouped } from '../../data.ts';
import { Unknown } from '../../errors.ts';
import { PERMIT_MS, skipsSoak } from '../../gates/canary/gate.ts';
import { stagingOf } from '../../gates/canary/settings.ts';
import type { ShownSign, Soak } from '../../gates/canary/soak.ts';
import {
  acceptedIn,
  isProvenByStatus,
  NOT_SEEN,
  progressOf,
  soakOf,
  storedSoakOf,
  targetOf,
} from '../../gates/canary/soak.ts';
import { decide } from '../../gates/decision.ts';
import type { Facts } from '../../gates/facts.ts';
import { holdsNextNode } from '../../gates/gate.ts';
import { isStopped } from '../../gates/stop.ts';
import type { WatchedPod } from '../../openshift/health.ts';
import { nameOf } from '../../openshift/meta.ts';
import { isControlPlane, isUpdated, type Pool } from '../../openshift/pools.ts';
import type { Rollout } from '../../rollouts/health.ts';
import { batchesOf, inOperatorOrder } from '../../rollouts/node-order.ts';
import { whyUnavailable } from '../../rollouts/node-state.ts';
import { type Baseline, keyOfNode, type Reading } from '../../rollouts/signs/baseline.ts';
import { isOfDaemonSet, isRunning, workloadOf } from '../../rollouts/signs/pods.ts';
import { idOfSign, type Sign, stopsRollout } from '../../rollouts/signs/sign.ts';
import { quoted } from '../../text.ts';

// How a pool's soak moves on with each look at its nodes.

/** The stored time of the last look moves no more often than this, so that most runs write nothing. */
const RENEW_MS = 5 * MINUTE_MS;
/** A sign that has shown for this long starts the soak again. A shorter one only keeps it from ending. */
const SETBACK_MS = 5 * MINUTE_MS;
const MOST_SIGNS = 40;
const MOST_ACCEPTED = 200;

type Followers = { pool: Pool; soakMs: number }[];

export function isPending({ change, missingConfig, gap }: Rollout): boolean {
  return !!(change || missingConfig || gap);
}

/** Whether every node of the pool has run its target before. `reached` comes from the rule's record. */
export function isProven(rollout: Rollout, reached: string[] = []): boolean {
  const target = targetOf(rollout);
  return isProvenByStatus(rollout, target) || reached.includes(target.id);
}

/** Whether the nodes' health must be read: when the first may start, while some have, and while another pool depends on it. */
export function needsLook(facts: Facts, rollout: Rollout, followers: Followers, now: Date): boolean {
  const { pool, change } = facts;
  if (!isPending(rollout)) return !isOver(rollout, followers, now);
  const target = targetOf(rollout);
  const hasBegun = change?.pending.nodes.some((node) => progressOf(node, target) !== 'waiting');
  // A stopped pool is looked at, so that `resume` finds all that it needs for a permit.
  const isDue =
    isStopped(pool) || !decide(facts, now).gates.some((gate) => gate.name !== 'canary' && holdsNextNode(gate));
  return !!hasBegun || isDue;
}

/** A pool that has finished is watched until it has soaked for each pool that waits for it, and those have finished too. */
function isOver(rollout: Rollout, followers: Followers, now: Date): boolean {
  const { stage, healthySince, seenAt, signs } = soakAtRest(rollout, now);
  if (followers.length === 0 || stage === 'over') return true;
  const longestMs = Math.max(RENEW_MS, ...followers.map(({ soakMs }) => soakMs));
  const seenUntil = seenAt ? Date.parse(seenAt) : now.getTime();
  const hasSoaked =
    stage === 'finished' && signs.length === 0 && seenUntil - Date.parse(healthySince ?? '') >= longestMs;
  return hasSoaked && (!seenAt || followers.every(({ pool }) => isUpdated(pool)));
}

/** A pool that Poolwarden first sees at rest counts as healthy since the end of its last rollout. */
function soakAtRest(rollout: Rollout, now: Date): Soak {
  const soak = soakOf(rollout);
  if (soak.since !== NOT_SEEN) return soak;
  const updated = rollout.pool.status.conditions.find(({ type, status }) => type === 'Updated' && status === 'True');
  // A pool with an older soak was being watched, and has been through a whole rollout that Poolwarden missed.
  const endedAt = !storedSoakOf(rollout.pool) && Date.parse(updated?.lastTransitionTime ?? '');
  const since = stampOf(now.getTime());
  return { ...soak, stage: 'finished', isProven: undefined, since, healthySince: endedAt ? stampOf(endedAt) : null };
}

export interface Situation {
  rollout: Rollout;
  reached: string[] | undefined;
  followers: Followers;
  /** Undefined if there was no need to look. */
  look: { reading: Reading; baseline: Baseline; signs: Sign[] } | Unknown | undefined;
}

/** Undefined if the pool needs no annotation: it is at rest, and no pool waits for it. */
export function nextSoak(situation: Situation, now: Date): Soak | undefined {
  const { rollout, followers, look } = situation;
  const soak = withAcceptance(continued(situation, now), rollout.pool, now);
  if (look instanceof Unknown) return withGap(soak, look, now);
  const readable = { ...soak, unreadable: undefined, unreadableAt: undefined };
  if (look) return afterLook(readable, situation, look, now);
  if (isPending(rollout)) return readable;
  const { target, since, healthySince } = soak;
  const over: Soak = { target, since, stage: 'over', node: null, healthySince, seenAt: null, signs: [] };
  return followers.length > 0 ? over : undefined;
}

/** An error's words can differ with each try. Each note causes an event, and so another try. */
function withGap(soak: Soak, { gap }: Unknown, now: Date): Soak {
  const unreadable = quoted(gap.message, 400);
  const isNoted = unreadable === soak.unreadable || now.getTime() - Date.parse(soak.unreadableAt ?? '') < RENEW_MS;
  return isNoted ? soak : { ...soak, unreadable, unreadableAt: stampOf(now.getTime()) };
}

function continued({ rollout, reached }: Situation, now: Date): Soak {
  if (!isPending(rollout)) return soakAtRest(rollout, now);
  const soak = soakOf(rollout);
  // A node has joined a pool that had finished.
  if (soak.stage === 'finished' || soak.stage === 'over')
    return { ...soak, stage: 'rolling', isProven: true, node: null };
  if (soak.since !== NOT_SEEN) return soak;
  const since = stampOf(now.getTime());
  return isProven(rollout, reached)
    ? { ...soak, since, stage: 'rolling', isProven: true, node: null }
    : { ...soak, since };
}

function withAcceptance(soak: Soak, pool: Pool, now: Date): Soak {
  if (isStopped(pool) || !soak.toAccept) return soak;
  const ids = [...acceptedIn(soak, pool)].slice(-MOST_ACCEPTED);
  return { ...soak, toAccept: undefined, accepted: ids.length > 0 ? { ids, at: stampOf(now.getTime()) } : undefined };
}

function afterLook(
  before: Soak,
  situation: Situation,
  look: NonNullable<Exclude<Situation['look'], Unknown>>,
  now: Date,
): Soak {
  const { rollout, followers } = situation;
  const { pool } = rollout;
  const { reading, baseline } = look;
  const accepted = acceptedIn(before, pool);
  const signs = [...ofRemovedCanary(before, reading), ...look.signs].filter((sign) => !accepted.has(idOfSign(sign)));
  const staging = stagingOf(pool, undefined);
  const isNewBaseline = before.baseline?.at !== baseline.takenAt;
  const { stage, node } = stageOf(before, situation, look, isNewBaseline && baseline.isLate);

  const time = now.getTime();
  const wasUnseen = !(time - Date.parse(before.seenAt ?? '') < PERMIT_MS);
  const startsAnew = isNewStep(before, stage, node) || isNewBaseline || wasUnseen;
  const isTimed = stage === 'soaking' || stage === 'finished';
  const kept =
    isTimed && (startsAnew || signs.some(({ lastedMs }) => lastedMs >= SETBACK_MS)) ? null : before.healthySince;
  const healthySince = kept ?? (isTimed && signs.length === 0 ? stampOf(time) : null);

  const reaches = (soakMs: number): boolean => time >= Date.parse(healthySince ?? '') + soakMs;
  const hasSoaked = stage === 'soaking' && signs.length === 0 && !staging.problem && reaches(staging.soakMs ?? 0);
  const wasSeenToReach = (soakMs: number): boolean =>
    Date.parse(before.seenAt ?? '') >= Date.parse(healthySince ?? '') + soakMs;
  const endsWait = stage === 'finished' && followers.some(({ soakMs }) => reaches(soakMs) && !wasSeenToReach(soakMs));
  const renews = startsAnew || hasSoaked || endsWait || time - Date.parse(before.seenAt ?? '') >= RENEW_MS;
  return {
    ...before,
    ...{ node, healthySince, signs: shown(signs) },
    ...(hasSoaked ? { stage: 'rolling', soakedAt: stampOf(time) } : { stage }),
    ...(renews && { seenAt: stampOf(time) }),
    ...(renews && stage === 'soaking' && { pods: countPods(reading.pods.get(node ?? '')) }),
    baseline: { at: baseline.takenAt, isLate: baseline.isLate },
  };
}

function isNewStep(before: Soak, stage: Soak['stage'], node: string | null): boolean {
  // A pool that gains a node every few hours would otherwise never finish a long soak.
  const hasOnlyGainedNode = before.stage === 'rolling' && before.isProven && !!before.healthySince;
  return (stage !== before.stage && !hasOnlyGainedNode) || node !== before.node;
}

/** The stage before any soak is timed. With `isBaselineLost`, a soak that had ended starts again. */
function stageOf(
  before: Soak,
  { rollout }: Situation,
  { reading: { nodes }, baseline }: { reading: Reading; baseline: Baseline },
  isBaselineLost: boolean,
): Pick<Soak, 'stage' | 'node'> {
  const { pool } = rollout;
  if (!isPending(rollout)) return { stage: 'finished', node: before.node };
  const hasCanary = CANARY in pool.metadata.annotations && !isControlPlane(pool) && !skipsSoak(pool, before);
  if (!hasCanary) return { stage: 'rolling', node: before.stage === 'waiting' ? null : before.node };
  if (before.soakedAt && before.stage === 'rolling' && !isBaselineLost) return { stage: 'rolling', node: before.node };

  // A machine that booted with the change is not in the baseline. It is not judged, so it would prove nothing.
  const started = nodes.filter(({ node, progress }) => progress !== 'waiting' && baseline.nodes[keyOfNode(node)]);
  const [oldest] = inOperatorOrder(started.map(({ node }) => node));
  const canary = [before.node, oldest].flatMap((name) => started.find(({ node }) => nameOf(node) === name) ?? [])[0];
  if (canary) return { stage: canary.progress === 'finished' ? 'soaking' : 'updating', node: nameOf(canary.node) };
  // The operator gives up at its first refusal, so the permit must name the node that it picks first.
  const all = nodes.map(({ node }) => node);
  const unavailable = all.flatMap((node) => {
    const why = whyUnavailable(node);
    return why ? [[nameOf(node), why] as const] : [];
  });
  const behind = nodes.flatMap(({ node, progress }) => (progress === 'waiting' ? node : []));
  const [[first = null] = []] = batchesOf({ pool, nodes: all, behind, unavailable: new Map(unavailable) });
  return { stage: 'waiting', node: first };
}

/** A health check of machines may delete a canary that fails. The next node must not simply take its place. */
function ofRemovedCanary({ node, stage, signs }: Soak, { nodes }: Reading): Sign[] {
  const stillShown = signs.filter(({ kind }) => kind === 'removed').map((sign) => sign.node);
  const wasUnproven = stage === 'updating' || (stage === 'soaking' && signs.length > 0);
  const isGone = node && wasUnproven && !nodes.some((each) => nameOf(each.node) === node);
  return [...stillShown, ...(isGone ? [node] : [])].map((name) => ({
    kind: 'removed',
    node: name,
    subject: '',
    lastedMs: Number.POSITIVE_INFINITY,
  }));
}

/** One sign for each id, in an order that time does not change, so that the same signs need no new write. */
function shown(signs: Sign[]): ShownSign[] {
  const lastingFirst = [...signs.filter(stopsRollout), ...signs.filter((sign) => !stopsRollout(sign))];
  return [...grouped(lastingFirst, idOfSign).values()]
    .flatMap(([sign]) => (sign ? { ...sign, lasts: stopsRollout(sign), isShared: sign.isShared || undefined } : []))
    .sort((a, b) => Number(b.lasts) - Number(a.lasts) || idOfSign(a).localeCompare(idOfSign(b)))
    .slice(0, MOST_SIGNS);
}

function countPods(pods: WatchedPod[] | undefined): Soak['pods'] {
  const running = pods?.filter(isRunning);
  const isWorkload = (pod: WatchedPod): boolean => !isOfDaemonSet(pod) && !workloadOf(pod).startsWith('static pod');
  return running && { all: running.length, workloads: running.filter(isWorkload).length };
}
