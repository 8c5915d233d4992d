import { isDeepStrictEqual } from 'node:util';
import { mcoAnnotation, type Node, Nodes } from '../openshift/core.ts';
import { nameOf } from '../openshift/meta.ts';
import { nodesOf, type Pool, Pools } from '../openshift/pools.ts';
import { isEmpty } from '../openshift/selectors.ts';
import type { ReadCache } from './read-cache.ts';

/**
 * The nodes that the Machine Config Operator counts as this pool's.
 *
 * A selector makes the API server go through every node, and a sweep may write to every pool. So `earlier` reads
 * stand if no node was updating then, the pool has not moved since, and each config still has a node that runs it.
 */
export async function readPoolNodes(reader: ReadCache, pool: Pool, earlier?: ReadCache): Promise<Node[]> {
  if (earlier && isUnmoved(await earlier.get(Pools, nameOf(pool)), pool)) {
    const nodes = await readPoolNodes(earlier, pool);
    if (nodes.every(isAtRest) && (await areConfigsStillRun(reader, nodes))) return nodes;
  }
  const selector = pool.spec.nodeSelector;
  if (!selector || isEmpty(selector)) return [];
  const [pools, nodes] = await Promise.all([reader.list(Pools), reader.list(Nodes, { selector })]);
  return nodesOf(pool, pools, nodes);
}

function isUnmoved(before: Pool | undefined, now: Pool): boolean {
  const state = ({ metadata, status }: Pool): unknown => [metadata.uid, metadata.generation, status];
  return !!before && isDeepStrictEqual(state(before), state(now));
}

function isAtRest(node: Node): boolean {
  return ['Config', 'Image'].every(
    (what) => mcoAnnotation(node, `current${what}`) === mcoAnnotation(node, `desired${what}`),
  );
}

/** A pool's status lags its nodes, and does not show one node swapped for another. So one node of each config is read. */
async function areConfigsStillRun(reader: ReadCache, nodes: Node[]): Promise<boolean> {
  const witnesses = [...new Map(nodes.map((node) => [mcoAnnotation(node, 'currentConfig'), node])).values()];
  const state = (node: Node | undefined): unknown => [node?.metadata.labels, node?.metadata.annotations];
  const now = await Promise.all(witnesses.map((node) => reader.get(Nodes, nameOf(node))));
  return witnesses.length > 0 && isDeepStrictEqual(now.map(state), witnesses.map(state));
}
