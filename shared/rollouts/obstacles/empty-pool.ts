import type { Node } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import { customPoolsOf, isCustom, nodesOf, type Pool } from '../../openshift/pools.ts';
import { named } from '../../text.ts';
import { aboutPool, type Remark, remark } from '../remark.ts';

/** Says why a pool with no nodes gets none of `selected`, the nodes that its selector matches. */
export function nodesElsewhere(pool: Pool, pools: Pool[], selected: Node[]): Remark[] {
  const isWindows = ({ metadata }: Node): boolean => metadata.labels['kubernetes.io/os'] === 'windows';
  const contested = selected.filter((node) => !isWindows(node) && customPoolsOf(node, pools).length > 1);
  const causes = [
    ...pools.map((other) => ({
      taken: nodesOf(other, pools, selected),
      why: `Pool ${nameOf(other)} has`,
      rule: isCustom(other)
        ? 'a custom pool comes before pool worker'
        : 'a node of the control plane never moves to another pool',
    })),
    {
      taken: selected.filter(isWindows),
      why: 'No pool has',
      rule: 'the Machine Config Operator does not manage Windows',
    },
    { taken: contested, why: 'No pool has', rule: 'a node may match only one custom pool' },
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
