import type { PoolNodes, Reader } from '../cluster/reader.ts';
import { distinct } from '../data.ts';
import { hasStatus, ifKnown, orUnknown, PoolwardenError, Unknown } from '../errors.ts';
import type { Decision } from '../gates/decision.ts';
import { isHeld } from '../gates/decision.ts';
import type { Facts } from '../gates/facts.ts';
import { factsOf } from '../gates/facts.ts';
import { withGateAdvice } from '../gates/remarks.ts';
import { mcoAnnotation, type Node, Nodes, type WholeNode, WholeNodes } from '../openshift/core.ts';
import {
  ContainerRuntimeConfigs,
  type KubeletConfig,
  KubeletConfigs,
  selectsPool,
} from '../openshift/kubelet-configs.ts';
import { MachineConfigNames } from '../openshift/machine-configs.ts';
import type { Kind } from '../openshift/meta.ts';
import { nameOf } from '../openshift/meta.ts';
import { customPoolsOf, isCustom, isUpdated, type Pool, Pools } from '../openshift/pools.ts';
import { isEmpty } from '../openshift/selectors.ts';
import type { ConfigsOfKind, Health, Rollout } from '../rollouts/health.ts';
import {
  isFailing,
  isUpdating,
  phaseOf,
  timeOfDump,
  type Unavailability,
  whyNotReady,
  whyUnavailable,
} from '../rollouts/node-state.ts';
import type { Quote } from '../rollouts/obstacles/degraded.ts';
import type { Obstacles } from '../rollouts/obstacles/find.ts';
import { findObstacles } from '../rollouts/obstacles/find.ts';
import { isBehind, isOnOtherConfig } from '../rollouts/pending.ts';
import { readConfigOfNodes, readRollout } from './read-rollout.ts';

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

/** The KubeletConfigs or ContainerRuntimeConfigs of a pool. Where some cannot be read, the others still count. */
async function readPoolConfigs(reader: Reader, kind: Kind<KubeletConfig>, pool: Pool): Promise<ConfigsOfKind> {
  const ofPool = (all: KubeletConfig[]): KubeletConfig[] =>
    all
      .filter((config) => selectsPool(config, pool))
      .map((config) => (reader.wasEdited(kind, config) ? asAfterEdit(config) : config));
  try {
    return { kind, configs: ofPool(await reader.list(kind)) };
  } catch (error) {
    if (!(error instanceof PoolwardenError)) throw error;
    // A person may lack the right to list these. A function has it, so there a refusal is an error.
    if (error.reason !== 'NotCollected' && !(reader.isCommand && hasStatus(error, 403))) throw error;
    return { kind, configs: ofPool(await reader.tracesInFiles(kind)), gap: error };
  }
}

/** Makes the status say that the operator has not seen the edited spec yet. */
function asAfterEdit({ metadata, spec, status }: KubeletConfig): KubeletConfig {
  const { generation } = metadata;
  return {
    metadata: { ...metadata, generation: generation + 1 },
    spec,
    status: { ...status, observedGeneration: generation },
  };
}

const MOST_READ_ONE_BY_ONE = 5;

interface NodeReadiness extends Pick<Health, 'unavailable' | 'notReady' | 'unstamped' | 'underWay' | 'savedAt'> {
  /**
   * The node as this read saw it. Its cordon must be judged with the annotations of the same read, or a node that has
   * just begun its update would look as if a person had cordoned it.
   */
  asRead(node: Node): Node;
}

/** Reads some nodes of a pool whole, and finds what is wrong with them. */
export async function readReadiness(reader: Reader, pool: Pool, nodes: Node[]): Promise<NodeReadiness> {
  const selector = pool.spec.nodeSelector ?? undefined;
  const whole =
    nodes.length > MOST_READ_ONE_BY_ONE
      ? await reader.list(WholeNodes, { selector, ifUncollected: 'none' })
      : await Promise.all(nodes.map((node) => reader.get(WholeNodes, nameOf(node))));
  const byName = (why: (node: WholeNode) => Unavailability | undefined): Map<string, Unavailability> =>
    new Map(
      whole.flatMap((node) => {
        const found = node && why(node);
        return found ? [[nameOf(node), found]] : [];
      }),
    );
  const read = new Map(whole.flatMap((node) => (node ? [[nameOf(node), node]] : [])));
  const underWay = nodes.flatMap((node) => read.get(nameOf(node)) ?? []).flatMap((node) => phaseOf(node) ?? []);
  return {
    unavailable: byName(whyUnavailable),
    notReady: byName(whyNotReady),
    unstamped: new Set(reader.isLive ? [...read.values()].filter(hasNoManagers).map(nameOf) : []),
    underWay,
    savedAt: underWay.length > 0 ? timeOfDump(await reader.tracesInFiles(WholeNodes), underWay) : null,
    asRead: (node) => read.get(nameOf(node)) ?? node,
  };
}

function hasNoManagers({ metadata }: WholeNode): boolean {
  return metadata.managedFields.length === 0;
}
