import { distinct } from '../../data.ts';
import { mcoAnnotation, type Node } from '../../openshift/core.ts';
import { managersOf, nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { hasNoConfig, isSent } from '../node-state.ts';
import { abandoned, isOpen, NO_HISTORY, type PastRollout, type PoolHistory } from './format.ts';

/** One look at a pool, sorted by what it means for the pool's history. */
export interface Sighting {
  pool: Pool;
  /** What was known of this pool. That of an earlier pool of the same name is closed. */
  history: PoolHistory;
  nodes: Map<string, Node>;
  /** The nodes that are on their way to the target, or have yet to start. */
  behind: Node[];
  /** The nodes that have reached the target without having been seen to start, each with the config that it ran. */
  arrived: Map<string, string>;
  /** Whether this look shows a rollout that the history lacks. */
  isNewRollout: boolean;
  /** Whether the cost must be worked out. A node pays what the policies say when it starts, which may be days later. */
  needsOutset: boolean;
}

export function configOf(node: Node): string {
  return mcoAnnotation(node, 'currentConfig');
}

export function isOnWayTo(config: string, node: Node): boolean {
  return isSent(node) && mcoAnnotation(node, 'desiredConfig') === config;
}

/** When the pool was last given a target. Empty if it does not say. */
export function targetSetAt(pool: Pool): string {
  return managersOf(pool, 'configuration')[0]?.time ?? '';
}

export function sightingOf(pool: Pool, all: Node[], stored: PoolHistory | undefined): Sighting {
  const target = pool.spec.configuration.name;
  const history = continuing(stored, pool);
  const nodes = all.filter((node) => !hasNoConfig(node));
  const behind = target ? nodes.filter((node) => configOf(node) !== target || isSent(node)) : [];
  const lastKnown = lastKnownConfigs(history);
  const [newest] = ownRollouts(history);
  const isSameTarget = newest?.to === target;
  // Without an earlier sighting, the pool's status tells what a node ran before the target was set.
  const presumed = { config: isSameTarget ? '' : pool.status.configuration.name, at: targetSetAt(pool) };
  const ranBefore = (node: Node): string => {
    const { config, at } = lastKnown.get(nameOf(node)) ?? presumed;
    // A node that was installed since then is a new machine, even under an old name.
    return Date.parse(node.metadata.creationTimestamp) > Date.parse(at) ? '' : config;
  };
  const started = isSameTarget ? startedIn(newest) : new Set();
  const arrived = nodes
    .filter((node) => configOf(node) === target && !isSent(node) && !started.has(nameOf(node)))
    .map((node): [string, string] => [nameOf(node), ranBefore(node)])
    .filter(([, ran]) => ran !== '' && ran !== target);
  // A node that leaves the target may only show that the pool got a new one after it was read.
  const isLeaving = (node: Node): boolean => isSameTarget && configOf(node) === target && !isOnWayTo(target, node);
  const hasWork = arrived.length > 0 || !behind.every(isLeaving);
  const isNewRollout = hasWork && !(isSameTarget && isOpen(newest));
  return {
    ...{ pool, history, behind, isNewRollout },
    nodes: new Map(nodes.map((node) => [nameOf(node), node])),
    arrived: new Map(arrived),
    needsOutset:
      isNewRollout ||
      arrived.length > 0 ||
      behind.some((node) => isOnWayTo(target, node) && !started.has(nameOf(node))),
  };
}

export function ownRollouts({ rollouts }: PoolHistory): PastRollout[] {
  return rollouts.filter(({ isPoolDeleted }) => !isPoolDeleted);
}

/** A node that was taken off its way can start again. */
export function startedIn({ nodes }: PastRollout): Set<string> {
  return new Set(nodes.filter(({ outcome }) => outcome !== 'unknown').map(({ name }) => name));
}

interface Known {
  config: string;
  /** A time at which the node existed. */
  at: string;
}

function continuing(stored: PoolHistory | undefined, { metadata: { name, uid } }: Pool): PoolHistory {
  const { deletedAt: _, ...history } = stored ?? NO_HISTORY;
  if ([uid, ''].includes(history.uid)) return { ...history, pool: name, uid };
  return { ...history, pool: name, uid, sources: [], waiting: {}, rollouts: history.rollouts.map(abandoned) };
}

/** By node name. A node that was not seen to finish counts as still on the config that it started from. */
function lastKnownConfigs(history: PoolHistory): Map<string, Known> {
  const updated = ownRollouts(history)
    .toReversed()
    .flatMap(({ from, to, nodes, lastSeenAt }) =>
      nodes.map((node): [string, Known] => [
        node.name,
        {
          config: node.outcome === 'finished' ? to : (node.from ?? from),
          at: node.finishedAt ?? node.startedAt ?? lastSeenAt,
        },
      ]),
    );
  const at = history.rollouts[0]?.lastSeenAt ?? '';
  return new Map([
    ...updated,
    ...[...waitedOn(history)].map(([name, config]): [string, Known] => [name, { config, at }]),
  ]);
}

/** By node name: the config that each waiting node ran when it was last seen. */
export function waitedOn({ waiting }: PoolHistory): Map<string, string> {
  return new Map(Object.entries(waiting).flatMap(([config, names]) => names.map((name) => [name, config])));
}

/** The configs from which nodes move to the target. The first is the one that the rollout is said to start from. */
export function startsOf({ pool, behind, arrived }: Sighting): string[] {
  const target = pool.spec.configuration.name;
  const ofNodes = [
    ...behind.flatMap((node) => [configOf(node), mcoAnnotation(node, 'desiredConfig')]),
    ...arrived.values(),
  ];
  // After a rollback the pool's status names the target itself.
  const others = distinct([pool.status.configuration.name, ...ofNodes]).filter((name) => name && name !== target);
  // Only the image changes for a node that runs the target already.
  return [...others, target];
}

/** The nodes that may have started or finished since the history was stored. */
export function nodesWithNews({ history, nodes, arrived }: Sighting): string[] {
  const updating = new Map(
    history.rollouts.flatMap(({ to, nodes }) =>
      nodes.filter(({ outcome }) => outcome === 'updating').map(({ name }) => [name, to]),
    ),
  );
  const waited = waitedOn(history);
  const hasNews = (name: string, node: Node): boolean => {
    const to = updating.get(name);
    if (to) return !isOnWayTo(to, node);
    return isSent(node) || arrived.has(name) || (waited.get(name) ?? configOf(node)) !== configOf(node);
  };
  return [...nodes].filter(([name, node]) => hasNews(name, node)).map(([name]) => name);
}
