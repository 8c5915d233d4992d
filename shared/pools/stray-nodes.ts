import type { ObjectSource } from '../cluster/object-source.ts';
import type { Reader } from '../cluster/reader.ts';
import { orUnknown, Unknown } from '../errors.ts';
import type { Node } from '../openshift/core.ts';
import { Nodes } from '../openshift/core.ts';
import { nameOf } from '../openshift/meta.ts';
import { customPoolsOf, isCustom, nodesOf, type Pool, Pools } from '../openshift/pools.ts';
import { isEmpty, mcoMatches } from '../openshift/selectors.ts';
import type { Health } from '../rollouts/health.ts';
import { hasNoConfig } from '../rollouts/node-state.ts';
import type { Remark } from '../rollouts/remark.ts';
import { aboutPool, remark } from '../rollouts/remark.ts';
import { named } from '../text.ts';

/** The names of the nodes whose pool the files lack. A node that runs a rendered config belongs to some pool. */
export async function readNodesWithoutPool(files: ObjectSource): Promise<string[]> {
  const [pools, nodes] = await Promise.all([files.list(Pools), files.list(Nodes)]);
  const strays = nodes.filter(
    (node) => !hasNoConfig(node) && !pools.some(({ spec }) => mcoMatches(spec.nodeSelector, node.metadata.labels)),
  );
  return pools.length === 0 ? [] : strays.map(nameOf);
}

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
  const message = describeEmptyPool(pool, sentences);
  const note = remark('note', aboutPool(nameOf(pool)), 'NodesElsewhere', message);
  // Pool worker is empty in every compact cluster.
  return [isCustom(pool) ? { ...note, severity: 'warning', brief: 'it gets none of the nodes that it selects' } : note];
}

function describeEmptyPool(pool: Pool, sentences: string[]): string {
  return (
    `Pool ${nameOf(pool)} gets none of the nodes that it selects, so a config that only it has reaches no node. ` +
    sentences.join(' ')
  );
}
