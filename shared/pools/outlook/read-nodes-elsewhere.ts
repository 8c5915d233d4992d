import type { Reader } from '../../cluster/reader.ts';
import { orUnknown, PoolwardenError } from '../../errors.ts';
import { Nodes } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import { isCustom, nodesOf, Pools } from '../../openshift/pools.ts';
import { isEmpty } from '../../openshift/selectors.ts';
import type { Health } from '../../rollouts/health.ts';
import { aboutPool, type Remark, remark } from '../../rollouts/remark.ts';
import { named } from '../../text.ts';

/** Says why a pool has none of the nodes that it selects. A node in two custom pools has a blocker of its own. */
export async function readNodesElsewhere(reader: Reader, { pool, nodes, gapInNodes }: Health): Promise<Remark[]> {
  const selector = pool.spec.nodeSelector;
  if (nodes.length > 0 || gapInNodes || !selector || isEmpty(selector)) return [];
  const selected = await orUnknown(() => reader.list(Nodes, { selector, ifUncollected: 'none' }));
  if (selected instanceof PoolwardenError) return [];
  const pools = await reader.list(Pools);
  const windows = selected.filter(({ metadata }) => metadata.labels['kubernetes.io/os'] === 'windows');
  const causes = [
    ...pools.map((other) => ({
      taken: nodesOf(other, pools, selected),
      why: `Pool ${nameOf(other)} has`,
      rule: isCustom(other)
        ? 'a custom pool comes before pool worker'
        : 'a node of the control plane never moves to another pool',
    })),
    { taken: windows, why: 'No pool has', rule: 'the Machine Config Operator does not manage Windows' },
  ].filter(({ taken }) => taken.length > 0);
  if (causes.length === 0) return [];
  const sentences = causes
    .slice(0, 3)
    .map(({ taken, why, rule }) => `${why} ${named('node', taken.map(nameOf), 3)}, because ${rule}.`);
  const message = `Pool ${nameOf(pool)} gets none of the nodes that it selects, so a config that only it has reaches no node. ${sentences.join(' ')}`;
  const note = remark('note', aboutPool(nameOf(pool)), 'NodesElsewhere', message);
  // Pool worker is empty in every compact cluster.
  return [isCustom(pool) ? { ...note, severity: 'warning', brief: 'it gets none of the nodes that it selects' } : note];
}
