import { ROLLOUT } from '../../annotations.ts';
import type { Scope, Subject } from '../../engine/rule.ts';
import { hasMarker } from '../../gates/ownership.ts';
import { isStopped } from '../../gates/stop.ts';
import type { Node } from '../../openshift/core.ts';
import { OsConfigs } from '../../openshift/layering.ts';
import { type MachineConfig, MachineConfigs } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { type Pool, Pools } from '../../openshift/pools.ts';
import { readRollout, readUnrendered, type Unrendered } from '../../pools/read-rollout.ts';
import type { Rollout } from '../../rollouts/health.ts';

export interface Snapshot extends Rollout {
  subject: Subject;
  /** Read if a change is pending, or the pool has the marker of a pause. */
  target: MachineConfig | undefined;
  unrendered: Unrendered;
  nodes: Node[];
}

export function hasOurAnnotations(pool: Pool): boolean {
  return ROLLOUT in pool.metadata.annotations || hasMarker(pool) || isStopped(pool);
}

export async function keys({ reader }: Scope): Promise<string[]> {
  const pools = await reader.list(Pools, { ifUncollected: 'none' });
  // Files with a MachineOSConfig show that the rule applies, even without its pool.
  return pools.length > 0 ? pools.map(nameOf) : (await reader.tracesInFiles(OsConfigs)).map(({ pool }) => pool);
}

/** The pools that a build or a MachineOSConfig can matter to. A deleted one no longer names its pool. */
export async function layeredOrAnnotatedPools({ reader }: Scope): Promise<string[]> {
  const [pools, osConfigs] = await Promise.all([reader.list(Pools), reader.list(OsConfigs)]);
  return pools
    .filter((pool) => hasOurAnnotations(pool) || osConfigs.some((config) => config.pool === nameOf(pool)))
    .map(nameOf);
}

export async function observe(name: string, { reader }: Scope): Promise<Snapshot | undefined> {
  reader.readAhead(reader.list(OsConfigs));
  const pool = await reader.get(Pools, name);
  if (!pool) return undefined;
  const [rollout, unrendered, { nodes }] = await Promise.all([
    readRollout(reader, pool),
    readUnrendered(reader, pool),
    reader.nodesOf(pool),
  ]);
  const isNeeded = rollout.missingConfig !== undefined || hasMarker(pool);
  const target =
    rollout.change?.pending.to ??
    (isNeeded ? await reader.getReferenced(MachineConfigs, pool.spec.configuration.name) : undefined);
  return { ...rollout, subject: { resource: Pools, object: pool }, target, unrendered, nodes };
}
