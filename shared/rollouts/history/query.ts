import { MINUTE_MS } from '../../clock.ts';
import type { Cost } from '../forecast.ts';
import type { Act } from './format.ts';
import {
  abandoned,
  durationMsOf,
  isOpen,
  legOf,
  type NodeUpdate,
  type PastRollout,
  type PoolHistory,
} from './format.ts';

export type PoolRollout = PastRollout & { pool: string };
export type PoolAct = Act & { pool: string };

/** The rollouts of a pool or a node, or of all, that were going on at `since` or later. The newest comes first. */
export function rolloutsAbout(
  histories: PoolHistory[],
  name: string | undefined,
  since: Date | undefined,
): PoolRollout[] {
  const isRecent = (time: string): boolean => !since || Date.parse(time) >= since.getTime();
  const isPool = name === undefined || histories.some(({ pool }) => pool === name);
  const isAsked = (node: NodeUpdate): boolean => node.name === name && (!node.finishedAt || isRecent(node.finishedAt));
  return histories
    .flatMap(({ pool, rollouts, deletedAt }) =>
      rollouts.map((each) => ({ pool, ...(deletedAt ? outOfSight(each) : each) })),
    )
    .filter((rollout) => isOpen(rollout) || isRecent(rollout.lastSeenAt))
    .map((rollout) => (isPool ? rollout : { ...rollout, nodes: rollout.nodes.filter(isAsked) }))
    .filter(({ pool, nodes }) => (isPool ? (name ?? pool) === pool : nodes.length > 0))
    .sort((a, b) => Date.parse(b.firstSeenAt) - Date.parse(a.firstSeenAt));
}

/** Nothing follows the nodes of a pool while it does not exist. */
function outOfSight(rollout: PastRollout): PastRollout {
  const nodes = rollout.nodes.map(
    (node): NodeUpdate => (node.outcome === 'updating' ? { ...node, outcome: 'unknown' } : node),
  );
  return { ...abandoned(rollout), nodes };
}

/** What people did to a pool, or to all pools, at `since` or later. The newest comes first. */
export function actsAbout(histories: PoolHistory[], name: string | undefined, since: Date | undefined): PoolAct[] {
  return histories
    .filter(({ pool }) => (name ?? pool) === pool)
    .flatMap(({ pool, acts = [] }) =>
      acts.map(({ action, at, by, reason, until }) => ({ pool, action, at, by, reason, until })),
    )
    .filter(({ at }) => !since || Date.parse(at) >= since.getTime())
    .sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
}

/** The median time of a pool's past node updates of this cost, rounded up to a minute. Undefined if there are none. */
export function usualPace(
  history: PoolHistory | undefined,
  cost: Cost,
): { minutesPerNode: number; samples: number } | undefined {
  const durations = (history?.rollouts ?? [])
    .flatMap((rollout) => rollout.nodes.filter((node) => legOf(rollout, node)?.cost === cost))
    .flatMap((node) => durationMsOf(node) ?? [])
    .sort((a, b) => a - b);
  const low = durations[Math.floor((durations.length - 1) / 2)];
  const high = durations[Math.floor(durations.length / 2)];
  if (low === undefined || high === undefined || cost === 'unknown') return undefined;
  return { minutesPerNode: Math.max(Math.ceil((low + high) / 2 / MINUTE_MS), 1), samples: durations.length };
}
