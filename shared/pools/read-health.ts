import type { PoolNodes, Reader } from '../cluster/reader.ts';
import { distinct } from '../data.ts';
import { ifKnown, orUnknown, Unknown } from '../errors.ts';
import type { Decision } from '../gates/decision.ts';
import { isHeld } from '../gates/decision.ts';
import type { Facts } from '../gates/facts.ts';
import { factsOf } from '../gates/facts.ts';
import { withGateAdvice } from '../gates/remarks.ts';
import { mcoAnnotation, type Node, Nodes } from '../openshift/core.ts';
import { ContainerRuntimeConfigs, KubeletConfigs } from '../openshift/kubelet-configs.ts';
import { MachineConfigNames } from '../openshift/machine-configs.ts';
import { nameOf } from '../openshift/meta.ts';
import { customPoolsOf, isCustom, isUpdated, type Pool, Pools } from '../openshift/pools.ts';
import { isEmpty } from '../openshift/selectors.ts';
import type { Health } from '../rollouts/health.ts';
import { isFailing, isUpdating } from '../rollouts/node-state.ts';
import type { Quote } from '../rollouts/obstacles/degraded.ts';
import type { Obstacles } from '../rollouts/obstacles/find.ts';
import { findObstacles } from '../rollouts/obstacles/find.ts';
import { isBehind, isOnOtherConfig } from '../rollouts/pending.ts';
import type { Rollout } from '../rollouts/rollout.ts';
import { readPoolConfigs } from './read-pool-configs.ts';
import { readReadiness } from './read-readiness.ts';
import { readRollout } from './read-rollout.ts';
import { readConfigOfNodes } from './read-running-configs.ts';

/**
 * Reads all that can stand in a pool's way. Whole nodes are read only where their readiness can stall the pool. With
 * `forOrder` they are read whenever a change is pending or a node is unavailable, as the order of the nodes depends on it.
 */
export async function readHealth(reader: Reader, pool: Pool, { forOrder = false } = {}): Promise<Health> {
  const targetName = pool.spec.configuration.name;
  const [rollout, seen, kubeletConfigs, runtimeConfigs] = await Promise.all([
    orUnknown(() => readRollout(reader, pool)),
    orUnknown(() => reader.nodesOf(pool)),
    readPoolConfigs(reader, KubeletConfigs, pool),
    readPoolConfigs(reader, ContainerRuntimeConfigs, pool),
  ]);
  const { nodes, gap }: PoolNodes = seen instanceof Unknown ? { nodes: [], gap: seen.gap } : seen;
  const known = ifKnown(rollout);
  const updating = nodes.filter(isUpdating);
  const behind = distinct([...nodesBehind(nodes, targetName, known), ...updating]);
  const isStatusBehind = ![targetName, ''].includes(pool.status.configuration.name);
  const isChangePending = behind.length > 0 || !!known?.change || (isStatusBehind && (nodes.length === 0 || !!gap));

  const mayLackCapacity = behind.length > 0 && !pool.spec.paused && updating.length === 0;
  const showsReadiness = forOrder && (behind.length > 0 || pool.status.unavailableMachineCount > 0);
  const [{ asRead, ...readiness }, configs, contested] = await Promise.all([
    readReadiness(reader, pool, mayLackCapacity || showsReadiness ? nodes : [...updating, ...nodes.filter(isFailing)]),
    readNamedConfigs(reader, nodes, targetName, known),
    seen instanceof Unknown ? [] : findContested(reader, pool),
  ]);
  const isStatusEnough = isUpdated(pool) || (isStatusBehind && pool.status.unavailableMachineCount === 0);
  return {
    ...{ pool, nodes: nodes.map(asRead), behind: behind.map(asRead), rollout, isChangePending, ...readiness },
    ...{ ...configs, contested, kubeletConfigs, runtimeConfigs },
    gapInNodes: gap ?? (nodes.length === 0 && !isStatusEnough ? reader.gapWithoutNodes(pool) : undefined),
  };
}

function nodesBehind(nodes: Node[], target: string, rollout: Rollout | undefined): Node[] {
  if (!target) return [];
  if (rollout?.change) {
    const names = new Set(rollout.change.pending.journeys.flatMap((journey) => journey.nodes.map(nameOf)));
    return nodes.filter((node) => names.has(nameOf(node)));
  }
  // Where it is unknown whether the pool is layered, a node's image shows nothing.
  return nodes.filter((node) => (rollout ? isBehind(node, target, rollout.image) : isOnOtherConfig(node, target)));
}

/** The metadata of the target and of each config that a node names. Files alone cannot show that one does not exist. */
async function readNamedConfigs(
  reader: Reader,
  nodes: Node[],
  target: string,
  rollout: Rollout | undefined,
): Promise<Pick<Health, 'target' | 'missingConfigs'>> {
  const pending = rollout?.change?.pending;
  const inHand = pending
    ? [pending.to, ...pending.journeys.flatMap(({ start, stop }) => (stop ? [start, stop] : start))]
    : [];
  const named = nodes.flatMap((node) => [mcoAnnotation(node, 'currentConfig'), mcoAnnotation(node, 'desiredConfig')]);
  const names = distinct([target, ...named.sort()]);
  const found = await Promise.all(
    names.map(
      (name) =>
        inHand.find((config) => nameOf(config) === name) ??
        orUnknown(() => readConfigOfNodes(reader, MachineConfigNames, name, nodes)),
    ),
  );
  return {
    target: ifKnown(found[0]),
    missingConfigs: names.filter((name, index) => name !== '' && found[index] === undefined),
  };
}

async function findContested(reader: Reader, pool: Pool): Promise<Health['contested']> {
  const selector = pool.spec.nodeSelector;
  if (!isCustom(pool) || !selector || isEmpty(selector)) return [];
  const [pools, selected] = await Promise.all([
    reader.list(Pools),
    reader.list(Nodes, { selector, ifUncollected: 'none' }),
  ]);
  return selected
    .map((node) => ({ node, pools: customPoolsOf(node, pools).map(nameOf) }))
    .filter(({ pools: names }) => names.length > 1);
}

/** What the gates need to know of a pool whose health was read. */
export function factsOfHealth({ pool, rollout, target, missingConfigs }: Health, hasGuard: boolean | undefined): Facts {
  const known = rollout instanceof Unknown ? { pool, image: undefined, gap: rollout.gap } : rollout;
  return factsOf(known, missingConfigs.includes(pool.spec.configuration.name) ? null : target, hasGuard);
}

/** What stalls a pool, given what the gates have decided for it. */
export function obstaclesOf(health: Health, decision: Decision, now: Date, quote?: Quote): Obstacles {
  const { blockers, warnings } = findObstacles(health, now, health.pool.spec.paused || isHeld(decision), quote);
  return { blockers: blockers.map((blocker) => withGateAdvice(blocker, decision)), warnings };
}
