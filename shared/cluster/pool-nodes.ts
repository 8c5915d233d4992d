import { isDeepStrictEqual } from 'node:util';
import { mcoAnnotation, type Node, Nodes } from '../openshift/core.ts';
import { nameOf } from '../openshift/meta.ts';
import { nodesOf, type Pool, Pools } from '../openshift/pools.ts';
import { isEmpty } from '../openshift/selectors.ts';
import type { ReadCache } from './read-cache.ts';

/**
 * The nodes that the Machine Config Operator counts as this pool's.
 *
 * To list nodes by a selector, the API server goes through every node, and a sweep may look again at every pool. So the
 * list from the earlier reads is used again if three things hold: no node was updating then, the pool has not changed
 * since, and each config is still run by a node that ran it then.
 */
export function readPoolNodes(reader: ReadCache, pool: Pool): Promise<Node[]> {
  return reader.derived(pool, 'nodes', () => findPoolNodes(reader, pool));
}

async function findPoolNodes(reader: ReadCache, pool: Pool): Promise<Node[]> {
  const { earlier } = reader;
  const before = await earlier?.get(Pools, nameOf(pool));
  if (earlier && before && isUnmoved(before, pool)) {
    const nodes = await readPoolNodes(earlier, before);
    if (nodes.every(isAtRest) && (await areConfigsStillRun(reader, nodes))) return nodes;
  }
  const selector = pool.spec.nodeSelector;
  if (!selector || isEmpty(selector)) return [];
  const [pools, nodes] = await Promise.all([reader.list(Pools), reader.list(Nodes, { selector })]);
  return nodesOf(pool, pools, nodes);
}

function isUnmoved(before: Pool, now: Pool): boolean {
  const state = ({ metadata, status }: Pool): unknown => [metadata.uid, metadata.generation, status];
  return isDeepStrictEqual(state(before), state(now));
}

function isAtRest(node: Node): boolean {
  return ['Config', 'Image'].every(
    (what) => mcoAnnotation(node, `current${what}`) === mcoAnnotation(node, `desired${what}`),
  );
}

/** Reads one node for each config. The pool's status is not enough: it lags behind, and hides a node that was replaced. */
async function areConfigsStillRun(reader: ReadCache, nodes: Node[]): Promise<boolean> {
  const witnesses = [...new Map(nodes.map((node) => [mcoAnnotation(node, 'currentConfig'), node])).values()];
  const state = (node: Node | undefined): unknown => [node?.metadata.labels, node?.metadata.annotations];
  const now = await Promise.all(witnesses.map((node) => reader.get(Nodes, nameOf(node))));
  return witnesses.length > 0 && isDeepStrictEqual(now.map(state), witnesses.map(state));
}
