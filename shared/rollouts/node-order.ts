import { mcoAnnotation, type Node } from '../openshift/core.ts';
import { nameOf } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import { isFailing, isSent, isUpdating, type Unavailability } from './node-state.ts';

/** A pool's nodes, with the facts that decide the order in which they update. */
export interface Lineup {
  pool: Pool;
  nodes: Node[];
  /** The nodes that have not reached the pool's target yet. */
  behind: Node[];
  /** By node name. */
  unavailable: Map<string, Unavailability>;
}

/** How many nodes may be out of service together. A percentage rounds down, and the least is 1. */
export function atOnce({ spec }: Pool, total: number): number {
  const setting = String(spec.maxUnavailable ?? 1);
  const number = Number.parseInt(setting, 10) || 0;
  return Math.max(setting.endsWith('%') ? Math.floor((number * total) / 100) : number, 1);
}

/** The CRD accepts a text such as "2", but every sync of the pool then fails. */
export function hasBadMaxUnavailable({ spec: { maxUnavailable } }: Pool): boolean {
  return typeof maxUnavailable === 'string' && !/^[+-]?\d+%$/.test(maxUnavailable);
}

/** As after config drift. Such a node takes a place, and yet is a candidate if there is more room. */
function failsOnOwnConfig(node: Node): boolean {
  return isFailing(node) && !isSent(node);
}

/**
 * The nodes that count against `maxUnavailable` until a person repairs them. The operator counts a node twice if it is
 * unavailable and has also failed on its way to the target, so such a node is listed twice.
 */
export function placeTakers({ pool, nodes, unavailable }: Lineup): Node[] {
  const failsOnTarget = (node: Node): boolean =>
    isFailing(node) && isSent(node) && mcoAnnotation(node, 'desiredConfig') === pool.spec.configuration.name;
  return [
    ...nodes.filter((node) => (!isUpdating(node) && unavailable.has(nameOf(node))) || failsOnOwnConfig(node)),
    ...nodes.filter(failsOnTarget),
  ];
}

/**
 * The nodes in the order in which the operator updates them, beginning with those that are updating now. The operator
 * starts the next node as soon as one finishes, so real batches overlap. Nodes that cannot update at present are left
 * out.
 *
 * `last` names the node that runs the operator's own pod. It waits while any other node has yet to start.
 */
export function batchesOf(lineup: Lineup, last?: string): string[][] {
  const { pool, nodes, behind, unavailable } = lineup;
  const takers = placeTakers(lineup);
  const size = hasBadMaxUnavailable(pool) ? 0 : atOnce(pool, nodes.length) - takers.length;
  const updating = inOperatorOrder(behind.filter(isUpdating));
  const isCandidate = (node: Node): boolean =>
    !isUpdating(node) && !unavailable.has(nameOf(node)) && (failsOnOwnConfig(node) || !takers.includes(node));
  const candidates = size > 0 ? inOperatorOrder(behind.filter(isCandidate)) : [];
  const heldBack = candidates.filter((name) => name === last && candidates.length > 1);
  const waiting = candidates.filter((name) => !heldBack.includes(name));
  const batches = [[...updating, ...waiting.splice(0, Math.max(size - updating.length, 0))]];
  while (waiting.length > 0) batches.push(waiting.splice(0, size));
  return [...batches, heldBack].filter((batch) => batch.length > 0);
}

/**
 * Sorts by zone, with nodes that have no zone last, and then oldest first. The operator has no fixed order for a tie,
 * so ties are sorted by name here.
 */
export function inOperatorOrder(nodes: Node[]): string[] {
  const place = ({ metadata: { name, labels, creationTimestamp } }: Node): string => {
    const zone = labels['topology.kubernetes.io/zone'];
    return [Number(zone === undefined), zone, creationTimestamp, name].join(' ');
  };
  return nodes.toSorted((a, b) => (place(a) < place(b) ? -1 : 1)).map(nameOf);
}
