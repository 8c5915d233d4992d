import type { Reader } from '../cluster/reader.ts';
import { mcoAnnotation, type Node } from '../openshift/core.ts';
import { type MachineConfig, MachineConfigs } from '../openshift/machine-configs.ts';
import type { Kind, KubeObject } from '../openshift/meta.ts';
import { isBeingTakenBack, type Pool } from '../openshift/pools.ts';
import { configReportedMissing } from '../rollouts/stalls/recognise.ts';

export interface RunningConfig {
  name: string;
  /** How many nodes say that they run it. It is 0 if the name comes from the pool's status. */
  nodeCount: number;
  /** Undefined if no such MachineConfig exists. */
  config: MachineConfig | undefined;
}

/** The rendered configs that a pool's nodes run, by name. If no node names one, the pool's status is believed. */
export async function readRunningConfigs(reader: Reader, pool: Pool): Promise<RunningConfig[]> {
  const { configuration, updatedMachineCount } = pool.status;
  const { nodes, gap } = await reader.nodesOf(pool);
  // Without the nodes, the status is right unless a rollout has begun or is being taken back.
  const isMixed =
    configuration.name === pool.spec.configuration.name ? isBeingTakenBack(pool) : updatedMachineCount > 0;
  const unknown = gap ?? (nodes.length === 0 && isMixed ? reader.gapWithoutNodes(pool) : undefined);
  if (unknown) throw unknown;
  const counts = new Map<string, number>();
  for (const node of nodes) {
    const name = mcoAnnotation(node, 'currentConfig');
    if (name) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  if (counts.size === 0 && configuration.name) counts.set(configuration.name, 0);
  return Promise.all(
    [...counts.keys()].sort().map(async (name) => ({
      name,
      nodeCount: counts.get(name) ?? 0,
      config: await readConfigOfNodes(reader, MachineConfigs, name, nodes),
    })),
  );
}

/** A rendered config that nodes may name. If one of them says that the cluster lacks it, no fuller dump can have it. */
export function readConfigOfNodes<T extends KubeObject>(
  reader: Reader,
  kind: Kind<T>,
  name: string,
  nodes: Node[],
): Promise<T | undefined> {
  const isReportedMissing = nodes.some((node) => configReportedMissing(node) === name);
  return isReportedMissing ? reader.get(kind, name, { ifUncollected: 'none' }) : reader.getReferenced(kind, name);
}
