import { isDeepStrictEqual } from 'node:util';
import { mcoAnnotation, type Node, Nodes } from '../openshift/core.ts';
import { nameOf } from '../openshift/meta.ts';
import { nodesOf, type Pool, Pools } from '../openshift/pools.ts';
import { isEmpty } from '../openshift/selectors.ts';
import type { Reader } from './reader.ts';

/**
 * The nodes that the Machine Config Operator counts as this pool's.
 *
 * A selector makes the API server go through every node, and a sweep may write to every pool. So `earlier` reads
 * stand if no node was updating then and the pool has not moved since: no node can have changed config.
 */
export async function readPoolNodes(reader: Reader, pool: Pool, earlier?: Reader): Promise<Node[]> {
  if (earlier && isUnmoved(await earlier.get(Pools, nameOf(pool)), pool)) {
    const nodes = await readPoolNodes(earlier, pool);
    if (nodes.every(isAtRest)) return nodes;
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
