import { type Node, Nodes } from '../openshift/core.ts';
import { nodesOf, type Pool, Pools } from '../openshift/pools.ts';
import { isEmpty } from '../openshift/selectors.ts';
import type { Reader } from './reader.ts';

/** The nodes that the Machine Config Operator counts as this pool's. */
export async function readPoolNodes(reader: Reader, pool: Pool): Promise<Node[]> {
  const selector = pool.spec.nodeSelector;
  if (!selector || isEmpty(selector)) return [];
  const [pools, nodes] = await Promise.all([reader.list(Pools), reader.list(Nodes, { selector })]);
  return nodesOf(pool, pools, nodes);
}
