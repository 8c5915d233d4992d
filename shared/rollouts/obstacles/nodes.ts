import { MINUTE_MS } from '../../clock.ts';
import { distinct } from '../../data.ts';
import type { Node } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import { listed, shellWord } from '../../text.ts';
import type { Health } from '../health.ts';
import { atOnce, batchesOf, type Lineup, placeTakers } from '../node-order.ts';
import { CORDONED, isFailing, isUpdating } from '../node-state.ts';
import type { Blocker, Obstacle } from './obstacle.ts';

/** A large server can take half an hour to boot, and some updates boot it twice. */
const LONGEST_BOOT_MS = 60 * MINUTE_MS;

export function nodesThatDidNotReturn({ nodes, notReady }: Health, now: Date): Blocker[] {
  return nodes.filter(isUpdating).flatMap((node): Blocker[] => {
    const [name, since] = [nameOf(node), notReady.get(nameOf(node))?.since ?? ''];
    if (!(now.getTime() - Date.parse(since) >= LONGEST_BOOT_MS)) return [];
    const message = `Node ${name} is in mid-update, and has been not ready for over an hour, since ${since}. It may have failed to boot. Look at its console, and at: oc describe node ${shellWord(name)}`;
    return [
      { reason: 'NodeNotReady', kind: 'Node', name, brief: `${name} has not come back from its update`, message },
    ];
  });
}

export function nodesInTwoPools({ contested }: Health): Blocker[] {
  return contested.map(({ node, pools }) => ({
    reason: 'NodeInTwoPools',
    kind: 'Node',
    name: nameOf(node),
    brief: `${nameOf(node)} is in pools ${listed(pools, 3)}`,
    message: `Node ${nameOf(node)} matches the custom pools ${listed(pools, 5)}, so none of them manages it and it gets no update. Remove the labels of all but one. To see them: oc get node ${shellWord(nameOf(node))} --show-labels`,
  }));
}

/** No node is updating, and none can start. A failing node is left to its own blocker, which says more. */
export function noCapacity(lineup: Lineup): Blocker | undefined {
  const { pool, nodes, behind, unavailable } = lineup;
  if (behind.length === 0 || nodes.some(isUpdating) || batchesOf(lineup).length > 0) return undefined;
  const [takers, places] = [distinct(placeTakers(lineup)), atOnce(pool, nodes.length)];
  const isFull = takers.length >= places;
  const culprits = (isFull ? takers : behind).filter((node) => unavailable.has(nameOf(node)) && !isFailing(node));
  const [first] = culprits;
  if (!first) return undefined;
  const states = culprits.map((node) => stateOf(node, lineup));
  const effect = isFull
    ? `That takes up all of maxUnavailable (${places}).`
    : 'The operator updates only nodes that are available.';
  const updatingSince = pool.status.conditions.find(({ type, status }) => type === 'Updating' && status === 'True');
  const times = [updatingSince?.lastTransitionTime, ...culprits.map((node) => unavailable.get(nameOf(node))?.since)];
  return {
    reason: 'NoCapacity',
    kind: 'Node',
    name: nameOf(first),
    brief: listed(states, 2),
    message: `${pool.spec.paused ? 'Unpausing the pool starts nothing' : 'No node can start its update'}, because ${listed(states, 5)}. ${effect} ${cureFor(first, lineup)}`,
    wait: {
      // Each node that arrives starts the wait anew, so that short gaps in a long rollout never add up.
      about: `capacity for ${behind.length} nodes to reach ${pool.spec.configuration.name}`,
      since: times.every(Boolean) ? times.sort().at(-1) : undefined,
    },
  };
}

/** Each of these slows or stalls the next rollout, and keeps one from ending if the node has yet to be updated. */
export function unavailableNodes(lineup: Lineup): Obstacle[] {
  const { nodes, behind, unavailable } = lineup;
  const idle = nodes.filter((node) => unavailable.has(nameOf(node)) && !isUpdating(node) && !isFailing(node));
  return idle.map((node) => ({
    reason: 'NodeUnavailable',
    kind: 'Node',
    name: nameOf(node),
    brief: stateOf(node, lineup),
    message: `Node ${stateOf(node, lineup)}, so it takes up one place of maxUnavailable${behind.includes(node) ? ' and is not updated' : ''}. ${cureFor(node, lineup)}`,
  }));
}

function stateOf(node: Node, { unavailable }: Lineup): string {
  return `${nameOf(node)} ${unavailable.get(nameOf(node))?.why}`;
}

function cureFor(node: Node, { unavailable }: Lineup): string {
  const name = shellWord(nameOf(node));
  return unavailable.get(nameOf(node))?.why === CORDONED
    ? `If the work on ${nameOf(node)} is done: oc adm uncordon ${name}`
    : `To see why: oc describe node ${name}`;
}
