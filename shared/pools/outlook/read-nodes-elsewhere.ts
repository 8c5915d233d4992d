import type { Reader } from '../../cluster/reader.ts';
import { orUnknown, Unknown } from '../../errors.ts';
import { Nodes } from '../../openshift/core.ts';
import { customPoolsOf, Pools } from '../../openshift/pools.ts';
import { isEmpty } from '../../openshift/selectors.ts';
import type { Health } from '../../rollouts/health.ts';
import { nodesElsewhere } from '../../rollouts/obstacles/empty-pool.ts';
import type { Remark } from '../../rollouts/remark.ts';

/** Says why a pool has none of the nodes that it selects. A node in two custom pools has a blocker of its own. */
export async function readNodesElsewhere(reader: Reader, { pool, nodes, gapInNodes }: Health): Promise<Remark[]> {
  const selector = pool.spec.nodeSelector;
  if (nodes.length > 0 || gapInNodes || !selector || isEmpty(selector)) return [];
  const selected = await orUnknown(() => reader.list(Nodes, { selector, ifUncollected: 'none' }));
  if (selected instanceof Unknown) return [];
  const pools = await reader.list(Pools);
  const uncontested = selected.filter((node) => customPoolsOf(node, pools).length < 2);
  return nodesElsewhere(pool, pools, uncontested);
}
