import { mcoAnnotation, Nodes } from '../openshift/core.ts';
import { type MachineConfig, MachineConfigs } from '../openshift/machine-configs.ts';
import type { Pool } from '../openshift/pools.ts';
import { getReferenced, type Reader, requireCovered } from './reader.ts';

export interface RunningConfig {
  name: string;
  /** How many nodes say that they run it. It is 0 if the name comes from the pool's status. */
  nodeCount: number;
  /** Undefined if no such MachineConfig exists. */
  config: MachineConfig | undefined;
}

/** The rendered configs that a pool's nodes run, by name. With no node to say, it is the one in the pool's status. */
export async function readRunningConfigs(reader: Reader, pool: Pool): Promise<RunningConfig[]> {
  const { configuration, updatedMachineCount } = pool.status;
  // Without the nodes, the status is right unless a rollout has begun.
  if (configuration.name !== pool.spec.configuration.name && updatedMachineCount > 0) requireCovered(reader, Nodes);
  const counts = new Map<string, number>();
  for (const node of await reader.nodesOf(pool)) {
    const name = mcoAnnotation(node, 'currentConfig');
    if (name) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  if (counts.size === 0 && configuration.name) counts.set(configuration.name, 0);
  return Promise.all(
    [...counts.keys()].sort().map(async (name) => ({
      name,
      nodeCount: counts.get(name) ?? 0,
      config: await getReferenced(reader, MachineConfigs, name),
    })),
  );
}
