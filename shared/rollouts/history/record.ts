import { isDeepStrictEqual } from 'node:util';
import { OPEN_UNTIL, STOPPED } from '../../annotations.ts';
import { MINUTE_MS, stampOf } from '../../clock.ts';
import { distinct } from '../../data.ts';
import { mcoAnnotation } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { quoted } from '../../text.ts';
import { isSent } from '../node-state.ts';
import { type Act, isOpen, type NodeUpdate, type PastRollout, type PoolHistory } from './format.ts';
import {
  configOf,
  isOnWayTo,
  ownRollouts,
  type Sighting,
  startedIn,
  startsOf,
  targetSetAt,
  waitedOn,
} from './sighting.ts';

const MOST_ROLLOUTS = 20;
/** A ConfigMap holds 1 MiB. */
const MOST_BYTES = 900 * 1024;
/** What the cluster shows to be older than this was missed. It allows for a cold start and a repeated event. */
const NEWS_MS = 2 * MINUTE_MS;

/** What a new rollout will do, as far as that can be worked out. */
export type Outset = Pick<PastRollout, 'release' | 'forecast' | 'legs'>;

/** By node name: the latest time at which the node can have been sent to a config, and at which it can have reached one. */
export type LastWrites = Map<string, { sentAt: string; reachedAt: string }>;

interface Look {
  sighting: Sighting;
  lastWrites: LastWrites;
  /** Given if the sighting needs it. */
  outset: Outset | undefined;
  /** Given if the pool's target has a canary that has finished its update. */
  soak?: PastRollout['soak'];
  now: Date;
}

/**
 * The history after one more look at its pool. It is equal to the earlier one if the look shows nothing new.
 */
export function nextHistory(look: Look): PoolHistory {
  const { history, pool, behind, isNewRollout } = look.sighting;
  const outset = isNewRollout ? look.outset : undefined;
  const target = pool.spec.configuration.name;
  const known = outset ? withNewest(newRollout(look, outset), history.rollouts) : history.rollouts;
  const rollouts = known.map((rollout, index) => {
    const mayGainNodes = !rollout.isPoolDeleted && known.findIndex(({ to }) => to === rollout.to) === index;
    const isCurrent = index === 0 && rollout.to === target;
    const next = {
      ...advance(rollout, look, isCurrent, mayGainNodes),
      ...(isCurrent && look.soak && { soak: look.soak }),
    };
    return isDeepStrictEqual(next, rollout) ? rollout : { ...next, lastSeenAt: stampOf(look.now.getTime()) };
  });
  const waiting = new Map<string, string[]>();
  for (const node of behind.filter((each) => !isSent(each))) {
    if (!waiting.has(configOf(node))) waiting.set(configOf(node), []);
    waiting.get(configOf(node))?.push(nameOf(node));
  }
  const sources = outset ? pool.spec.configuration.source.map(({ name }) => name) : history.sources;
  const next = { ...history, sources, waiting: Object.fromEntries(waiting), rollouts };
  return withinLimits(withSeenActs(next, pool, look.now));
}

/** The present time, or null if `latest` shows that the thing happened well before it. */
function seenTime(latest: string | undefined, now: Date): string | null {
  return now.getTime() - Date.parse(latest ?? '') > NEWS_MS ? null : stampOf(now.getTime());
}

function newRollout({ sighting, now }: Look, outset: Outset): PastRollout {
  const { pool, history, arrived } = sighting;
  const [from = ''] = startsOf(sighting);
  const names = ({ source }: typeof pool.spec.configuration): string[] => source.map(({ name }) => name);
  const ofLastTarget = from === ownRollouts(history)[0]?.to ? history.sources : [];
  const before = from === pool.status.configuration.name ? names(pool.status.configuration) : ofLastTarget;
  const after = names(pool.spec.configuration);
  const only = (these: string[], others: string[]): string[] =>
    others.length > 0 ? these.filter((name) => !others.includes(name)) : [];
  return {
    from,
    to: pool.spec.configuration.name,
    ...outset,
    ...(ownRollouts(history)[0]?.to === pool.spec.configuration.name && { isCatchUp: true }),
    sources: { added: only(after, before), removed: only(before, after) },
    renderedAt: arrived.size > 0 ? null : seenTime(targetSetAt(pool), now),
    ...{ startedAt: null, finishedAt: null, outcome: 'waiting', nodes: [] },
    ...{ firstSeenAt: now.toISOString(), lastSeenAt: stampOf(now.getTime()) },
  };
}

/**
 * A target, or the pool itself, can come back while a node is still on its way to it. That update is one, so it moves
 * to the new rollout.
 */
function withNewest(newest: PastRollout, older: PastRollout[]): PastRollout[] {
  const goingOn = ({ to, nodes }: PastRollout): NodeUpdate[] =>
    to === newest.to ? nodes.filter(({ outcome }) => outcome === 'updating') : [];
  const nodes = older.flatMap((rollout) =>
    goingOn(rollout).map((node) => ({ ...node, from: node.from ?? rollout.from })),
  );
  const rest = older.map((rollout) => {
    const moved = new Set(goingOn(rollout));
    const left = rollout.nodes.filter((node) => !moved.has(node));
    return { ...rollout, nodes: left, startedAt: left.length > 0 ? rollout.startedAt : null };
  });
  return [{ ...newest, nodes, startedAt: nodes[0]?.startedAt ?? null }, ...rest];
}

function advance(rollout: PastRollout, look: Look, isCurrent: boolean, mayGainNodes: boolean): PastRollout {
  const { behind, nodes: present } = look.sighting;
  const followed = rollout.nodes.map((update) => follow(update, rollout.to, look));
  // A node can be sent to a target just before that target is replaced, so a superseded rollout may gain nodes too.
  const started = mayGainNodes && rollout.outcome !== 'finished' ? newlyStarted(rollout, look, isCurrent) : [];
  const nodes = [...followed, ...started];
  const isFirstStart = rollout.nodes.length === 0 && started.length > 0 && started.every(({ startedAt }) => startedAt);
  const next = { ...rollout, nodes, startedAt: isFirstStart ? stampOf(look.now.getTime()) : rollout.startedAt };
  if (!isOpen(rollout)) return next;

  const hasOneImage = distinct([...present.values()].map((node) => mcoAnnotation(node, 'currentImage'))).length <= 1;
  const isDone = isCurrent ? behind.length === 0 && hasOneImage : reachedEveryNode(next, look.sighting);
  if (!isDone) return { ...next, outcome: isCurrent ? (nodes.length > 0 ? 'updating' : 'waiting') : 'superseded' };
  // The nodes that it waited for have left the pool.
  if (nodes.length === 0) return { ...next, outcome: 'superseded' };
  const isEndSeen = nodes.some(({ finishedAt }, index) => finishedAt && !rollout.nodes[index]?.finishedAt);
  return { ...next, outcome: 'finished', finishedAt: isEndSeen ? stampOf(look.now.getTime()) : null };
}

/** The next target may come before the function has seen the end of the last one. */
function reachedEveryNode({ to }: PastRollout, { nodes, pool }: Sighting): boolean {
  return (
    pool.status.configuration.name === to ||
    [...nodes.values()].every((node) => configOf(node) === to && !isOnWayTo(to, node))
  );
}

function follow(update: NodeUpdate, to: string, { sighting, lastWrites, now }: Look): NodeUpdate {
  if (update.outcome !== 'updating') return update;
  const node = sighting.nodes.get(update.name);
  if (node && isOnWayTo(to, node)) return update;
  if (!node || configOf(node) !== to) return { ...update, outcome: 'unknown' };
  // A node that has already been sent on finished at some time before that.
  const finishedAt = isSent(node) ? null : seenTime(lastWrites.get(update.name)?.reachedAt, now);
  return { ...update, outcome: 'finished', finishedAt };
}

function newlyStarted(
  rollout: PastRollout,
  { sighting, lastWrites, outset, now }: Look,
  isCurrent: boolean,
): NodeUpdate[] {
  const { to, from } = rollout;
  const listed = startedIn(rollout);
  const wasWaiting = isOpen(rollout) && !isCurrent ? waitedOn(sighting.history) : new Map<string, string>();
  return [...sighting.nodes].flatMap(([name, node]): NodeUpdate[] => {
    if (listed.has(name)) return [];
    const update = (ran: string, rest: Pick<NodeUpdate, 'startedAt' | 'finishedAt' | 'outcome'>): NodeUpdate[] => {
      const leg = isCurrent ? outset?.legs[ran] : undefined;
      return [
        {
          name,
          ...rest,
          ...(ran !== from && { from: ran }),
          ...(leg && !isDeepStrictEqual(leg, rollout.legs[ran]) && { leg }),
        },
      ];
    };
    const { sentAt, reachedAt } = lastWrites.get(name) ?? {};
    if (isOnWayTo(to, node))
      return update(configOf(node), { startedAt: seenTime(sentAt, now), finishedAt: null, outcome: 'updating' });
    const ran = (isCurrent ? sighting.arrived : wasWaiting).get(name);
    if (!ran || configOf(node) !== to) return [];
    const finishedAt = isSent(node) ? null : seenTime(reachedAt, now);
    return update(ran, { startedAt: null, finishedAt, outcome: 'finished' });
  });
}

/**
 * Drops the oldest rollouts. The newest always stays. Targets that no node started are counted apart and get only the
 * room that is left, so that they cannot push out a real update.
 */
function withinLimits(history: PoolHistory): PoolHistory {
  const sizeOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));
  const [newest] = history.rollouts;
  if (!newest) return history;
  const started = history.rollouts.filter(({ nodes }) => nodes.length > 0).slice(0, MOST_ROLLOUTS);
  const unstarted = history.rollouts.filter(({ nodes }) => nodes.length === 0).slice(0, MOST_ROLLOUTS);
  let room = MOST_BYTES - sizeOf({ ...history, rollouts: [] });
  const kept = distinct([newest, ...started, ...unstarted]).filter((rollout) => {
    room -= sizeOf(rollout) + 1;
    return room >= 0 || rollout === newest;
  });
  return { ...history, rollouts: history.rollouts.filter((rollout) => kept.includes(rollout)) };
}

const MOST_ACTS = 30;

function reasonOfAct(text: string): string {
  return quoted(text, 700);
}

/** Adds what a command did. If the function saw the change first and recorded it without a name, that entry is replaced. */
export function withAct(history: PoolHistory, act: Act): PoolHistory {
  const acts = history.acts ?? [];
  const last = lastOfItsSort(acts, act.action);
  const isSame = last?.by === null && last.action === act.action && last.until === act.until;
  return { ...history, acts: [act, ...acts.filter((each) => !isSame || each !== last)].slice(0, MOST_ACTS) };
}

/** Adds what the pool's annotations show and the history lacks, as after `oc annotate`. */
function withSeenActs(history: PoolHistory, { metadata: { annotations } }: Pool, now: Date): PoolHistory {
  const acts = history.acts ?? [];
  const seen = { at: stampOf(now.getTime()), by: null, reason: null };
  const news: Act[] = [];
  const stop = annotations[STOPPED];
  const wasStopped = lastOfItsSort(acts, 'stopped')?.action === 'stopped';
  if (stop !== undefined && !wasStopped) news.push({ ...seen, action: 'stopped', reason: reasonOfAct(stop) });
  if (stop === undefined && wasStopped) news.push({ ...seen, action: 'resumed' });
  const end = Date.parse(annotations[OPEN_UNTIL] ?? '');
  if (end > now.getTime() && lastOfItsSort(acts, 'opened')?.until !== stampOf(end))
    news.push({ ...seen, action: 'opened', until: stampOf(end) });
  return news.length > 0 ? { ...history, acts: [...news, ...acts].slice(0, MOST_ACTS) } : history;
}

/** Stops and resumptions are one sort, as each undoes the other. Openings are the other sort. */
function lastOfItsSort(acts: Act[], action: Act['action']): Act | undefined {
  return acts.find((each) => (each.action === 'opened') === (action === 'opened'));
}
