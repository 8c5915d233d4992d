import { isDeepStrictEqual } from 'node:util';
import type { Node } from '../openshift/core.ts';
import { nameOf } from '../openshift/meta.ts';
import { nodesOf, type Pool } from '../openshift/pools.ts';
import { isEmpty, mcoMatches } from '../openshift/selectors.ts';
import { nodesElsewhere } from '../pools/stray-nodes.ts';
import type { Reason } from '../reasons.ts';
import { aboutPool, type Remark, remark, type Severity } from '../rollouts/remark.ts';
import { counted, listed } from '../text.ts';
import type { Consequence } from './consequences.ts';
import type { Draft } from './draft.ts';
import { areNodesKnown, type Present } from './present.ts';

export interface Member {
  node: Node;
  /** The pool that has it today. */
  from: Pool | undefined;
}

/** Which nodes each pool would have, and what there is to say about those that move. */
export function membershipOf({ present, pools, nodes: byName }: Draft): {
  members: Map<string, Member[]>;
  consequences: Consequence[];
} {
  const today = new Map(present.pools.flatMap(({ pool, nodes }) => nodes.map((node) => [nameOf(node), pool])));
  const drafted = [...pools.values()];
  const labelled = [...byName.values()];
  const members = new Map(
    drafted.map((pool) => [
      nameOf(pool),
      nodesOf(pool, drafted, labelled).map((node) => ({ node, from: today.get(nameOf(node)) })),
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
      WITHOUT_POOL,
    ),
  );
  const empty = drafted
    .filter((pool) => members.get(nameOf(pool))?.length === 0 && isNewlyEmpty(pool, present))
    .flatMap((pool) => whyEmpty(pool, drafted, labelled).map((each) => ({ ...each, pools: [nameOf(pool)] })));
  return { members, consequences: [...joining, ...orphaned, ...empty] };
}

/** Whether it is because of the proposal that the pool has no nodes. */
function isNewlyEmpty(pool: Pool, present: Present): boolean {
  const today = present.pools.find((each) => nameOf(each.pool) === nameOf(pool));
  const isAsBefore =
    today?.nodes.length === 0 && isDeepStrictEqual(today.pool.spec.nodeSelector, pool.spec.nodeSelector);
  return areNodesKnown(present) && !isAsBefore;
}

function whyEmpty(pool: Pool, pools: Pool[], nodes: Node[]): Remark[] {
  const selector = pool.spec.nodeSelector;
  const selected = nodes.filter(({ metadata }) => mcoMatches(selector, metadata.labels));
  if (selected.length > 0) return nodesElsewhere(pool, pools, selected);
  const why =
    !selector || isEmpty(selector)
      ? 'its nodeSelector is missing or empty'
      : 'no node has the labels that its nodeSelector asks for';
  return [
    remark('note', aboutPool(nameOf(pool)), 'NoNodes', `Pool ${nameOf(pool)} would get no node, because ${why}.`),
  ];
}

const WITHOUT_POOL =
  'would belong to no pool, and so would get no more updates. ' +
  'Change the node selectors so that each node is selected by a pool, and by at most one custom pool.';
