import type { Node } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import { nodesOf, type Pool } from '../../openshift/pools.ts';
import type { Reason } from '../../reasons.ts';
import { counted, listed } from '../../text.ts';
import { aboutPool, remark, type Severity } from '../remark.ts';
import type { Consequence } from './consequences.ts';
import type { Draft } from './draft.ts';

export interface Member {
  node: Node;
  /** The pool that has it today. */
  from: Pool | undefined;
}

/** Which nodes each pool would have, and what there is to say about those that move. */
export function membershipOf({ present, pools }: Draft): {
  members: Map<string, Member[]>;
  consequences: Consequence[];
} {
  const today = new Map(present.pools.flatMap(({ pool, nodes }) => nodes.map((node) => [nameOf(node), pool])));
  const drafted = [...pools.values()];
  const members = new Map(
    drafted.map((pool) => [
      nameOf(pool),
      nodesOf(pool, drafted, present.nodes).map((node) => ({ node, from: today.get(nameOf(node)) })),
    ]),
  );
  const placed = new Set([...members.values()].flat().map(({ node }) => nameOf(node)));
  const about = (name: string, nodes: Node[], severity: Severity, reason: Reason, what: string): Consequence[] => {
    const who = `${counted(nodes.length, 'node')} (${listed(nodes.map(nameOf), 5)})`;
    return nodes.length > 0 ? [{ ...remark(severity, aboutPool(name), reason, `${who} ${what}`), pools: [name] }] : [];
  };
  const joining = [...members].flatMap(([name, all]) => {
    const nodes = all.filter(({ from }) => from?.metadata.name !== name).map(({ node }) => node);
    return about(name, nodes, 'note', 'NodesMove', `would move to pool ${name}.`);
  });
  const orphaned = present.pools.flatMap(({ pool, nodes }) =>
    about(
      nameOf(pool),
      nodes.filter((node) => !placed.has(nameOf(node))),
      'warning',
      'NodesWithoutPool',
      'would belong to no pool, and so would get no more updates. Change the node selectors so that each node is selected by a pool, and by at most one custom pool.',
    ),
  );
  return { members, consequences: [...joining, ...orphaned] };
}
