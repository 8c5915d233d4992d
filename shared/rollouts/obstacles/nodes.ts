import { MINUTE_MS } from '../../clock.ts';
import { distinct } from '../../data.ts';
import { hasOpenDrainRequest, type Node } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import type { StallReason } from '../../reasons.ts';
import { listed, quoted, shellWord } from '../../text.ts';
import type { Health } from '../health.ts';
import { atOnce, batchesOf, hasBadMaxUnavailable, type Lineup, placeTakers } from '../node-order.ts';
import { CORDONED, isFailing, isUpdating } from '../node-state.ts';
import { aboutNode, aboutPool, type Remark, stall } from '../remark.ts';
import { cureOf } from '../stalls/recognise.ts';

/** A large server can take half an hour to boot, and some updates boot it twice. */
export const LONGEST_BOOT_MS = 60 * MINUTE_MS;

export function isTooLongForBoot(notReadySince: string, now: Date): boolean {
  return now.getTime() - Date.parse(notReadySince) >= LONGEST_BOOT_MS;
}

export function nodesThatDidNotReturn(health: Health, now: Date): Remark<StallReason>[] {
  const { nodes, notReady, underWay } = health;
  return nodes.filter(isUpdating).flatMap((node): Remark<StallReason>[] => {
    const name = nameOf(node);
    const since = notReady.get(nameOf(node))?.since ?? '';
    if (!isTooLongForBoot(since, now)) return [];
    const message = `Node ${name} is in the middle of an update, and has been not ready for over an hour (since ${since}).`;
    const blocker = stall(aboutNode(name), 'NodeNotReady', `${name} has not come back from its update`, message);
    if (!underWay.some((each) => each.name === name && each.phase === 'draining'))
      return [{ ...blocker, cure: cureOf('NodeNotBack', node, health) }];
    const next = describeDownBeforeDrain(name);
    return [{ ...blocker, message: `${message} ${next}` }];
  });
}

/** The node's daemon gives up on a drain after the same time. It does not always get to say so. */
const LONGEST_DRAIN_MS = 60 * MINUTE_MS;

export function stuckDrains(health: Health, now: Date): Remark<StallReason>[] {
  const { nodes, underWay } = health;
  return underWay.flatMap(({ name, phase, since, degraded }): Remark<StallReason>[] => {
    const isOverdue = phase === 'draining' && now.getTime() - Date.parse(since ?? '') >= LONGEST_DRAIN_MS;
    const node = isOverdue && !degraded && nodes.find((each) => nameOf(each) === name);
    if (!node) return [];
    const doubt = node.mayBeStripped ? ' If the files are old, the drain may have ended since they were saved.' : '';
    const message = `Node ${name} has been draining for over an hour (since ${since}).${doubt}`;
    const blocker = stall(aboutNode(name), 'DrainStuck', `${name} has been draining for over an hour`, message);
    return [{ ...blocker, cure: cureOf('DrainTimeout', node, health) }];
  });
}

export function badMaxUnavailable(pool: Pool): Remark<StallReason>[] {
  if (!hasBadMaxUnavailable(pool)) return [];
  const message = describeBadMaxUnavailable(pool);
  return [stall(aboutPool(nameOf(pool)), 'BadMaxUnavailable', 'maxUnavailable is text, but no percentage', message)];
}

export function nodesInTwoPools({ contested }: Health): Remark<StallReason>[] {
  return contested.map(({ node, pools }) => {
    const message = describeTwoPools(node, pools);
    return stall(aboutNode(nameOf(node)), 'NodeInTwoPools', `${nameOf(node)} is in pools ${listed(pools, 3)}`, message);
  });
}

/**
 * Finds the stall in which no node is updating and none can start. A Degraded node is left out, because it has its own
 * blocker with more detail.
 */
export function noCapacity(lineup: Health): Remark<StallReason> | undefined {
  const { pool, nodes, behind, unavailable } = lineup;
  if (hasBadMaxUnavailable(pool)) return undefined;
  if (behind.length === 0 || nodes.some(isUpdating) || batchesOf(lineup).length > 0) return undefined;
  const takers = distinct(placeTakers(lineup));
  const places = atOnce(pool, nodes.length);
  const isFull = takers.length >= places;
  const culprits = (isFull ? takers : behind).filter((node) => unavailable.has(nameOf(node)) && !isFailing(node));
  const [first] = culprits;
  if (!first) return undefined;
  const states = culprits.map((node) => stateOf(node, lineup));
  const causes = states.map((state) => `node ${state}`);
  const effect = isFull
    ? `The pool's maxUnavailable is ${places}, and unavailable nodes already use all of it.`
    : 'The Machine Config Operator updates only nodes that are available.';
  const updatingSince = pool.status.conditions.find(({ type, status }) => type === 'Updating' && status === 'True');
  const times = [updatingSince?.lastTransitionTime, ...culprits.map((node) => unavailable.get(nameOf(node))?.since)];
  const problem = pool.spec.paused ? 'Unpausing the pool will not start any update' : 'No node can start its update';
  const message = `${problem}, because ${listed(causes, 5)}. ${effect} ${cureFor(first, lineup)}`;
  return {
    ...stall(aboutNode(nameOf(first)), 'NoCapacity', listed(states, 2), message),
    cure: cureOf('NothingStarts', first, lineup),
    wait: {
      // The wait starts again each time a node finishes, so that short gaps in a long rollout never add up.
      about: `capacity for ${behind.length} nodes to reach ${pool.spec.configuration.name}`,
      since: times.every(Boolean) ? times.sort().at(-1) : undefined,
    },
  };
}

/**
 * Warns of each unavailable node. Such a node slows or stalls the next rollout. If it still needs the update itself,
 * the rollout cannot finish.
 */
export function unavailableNodes(lineup: Lineup): Remark[] {
  const { nodes, unavailable } = lineup;
  const idle = nodes.filter((node) => unavailable.has(nameOf(node)) && !isUpdating(node) && !isFailing(node));
  return idle.map((node) => ({
    severity: 'warning',
    reason: 'NodeUnavailable',
    kind: 'Node',
    name: nameOf(node),
    brief: stateOf(node, lineup),
    message: describeUnavailable(node, lineup),
  }));
}

function stateOf(node: Node, { unavailable }: Lineup): string {
  return `${nameOf(node)} ${unavailable.get(nameOf(node))?.why}`;
}

function cureFor(node: Node, { unavailable }: Lineup): string {
  const name = shellWord(nameOf(node));
  // With an open request, the cordon is the Machine Config Operator's own.
  return unavailable.get(nameOf(node))?.why === CORDONED && !hasOpenDrainRequest(node)
    ? `If the work on node ${nameOf(node)} is finished, uncordon it: oc adm uncordon ${name}`
    : `To see why: oc describe node ${name}`;
}

function describeDownBeforeDrain(name: string): string {
  return (
    'It went down before its drain ended, so the update is not the cause. To see its conditions: ' +
    `oc describe node ${shellWord(name)}`
  );
}

function describeBadMaxUnavailable(pool: Pool): string {
  const value = String(pool.spec.maxUnavailable);
  const patch = JSON.stringify({ spec: { maxUnavailable: atOnce(pool, 0) } });
  return (
    `The maxUnavailable of pool ${nameOf(pool)} is the text "${quoted(value, 40)}". ` +
    'The Machine Config Operator takes only a number without quotes or a percentage, so no node updates. ' +
    'Unless the pool is paused, any pending update starts as soon as you correct it: ' +
    `oc patch machineconfigpool ${shellWord(nameOf(pool))} --type merge -p ${shellWord(patch)}`
  );
}

function describeTwoPools(node: Node, pools: string[]): string {
  return (
    `Node ${nameOf(node)} matches the custom pools ${listed(pools, 5)}, ` +
    'so no pool manages the node and it gets no updates. Remove labels from the node until it matches only one ' +
    `custom pool. To see its labels: oc get node ${shellWord(nameOf(node))} --show-labels`
  );
}

function describeUnavailable(node: Node, lineup: Lineup): string {
  return (
    `Node ${stateOf(node, lineup)}, so it counts against the pool's maxUnavailable` +
    `${lineup.behind.includes(node) ? ' and does not get the update' : ''}. ${cureFor(node, lineup)}`
  );
}
