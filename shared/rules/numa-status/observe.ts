import type { Scope, Subject } from '../../engine/rule.ts';
import { nameOf } from '../../openshift/meta.ts';
import { NUMA_RESOURCE_NAME, type NumaOperator, NumaOperators, poolsOfGroup } from '../../openshift/numa.ts';
import { type Pool, Pools } from '../../openshift/pools.ts';

export interface Snapshot {
  subject: Subject;
  operator: NumaOperator;
  pools: Pool[];
}

export async function keys({ reader }: Scope): Promise<string[]> {
  return (await reader.get(NumaOperators, NUMA_RESOURCE_NAME, { ifUncollected: 'none' })) ? [NUMA_RESOURCE_NAME] : [];
}

export async function observe(name: string, { reader }: Scope): Promise<Snapshot | undefined> {
  if (name !== NUMA_RESOURCE_NAME) return undefined;
  const [operator, pools] = await Promise.all([
    reader.get(NumaOperators, name),
    reader.list(Pools, { ifUncollected: 'none' }),
  ]);
  if (!operator) return undefined;
  // If the status names a pool that is not in a dump, the dump may be incomplete. On HyperShift it names no pool.
  const found = new Set(pools.map(nameOf));
  const absent = operator.status.machineconfigpools.find(
    ({ name }) => !found.has(name) && mayBeInGroup(operator, name, pools),
  );
  if (absent) reader.confirmAbsent(Pools, absent.name);
  return { subject: { resource: NumaOperators, object: operator }, operator, pools };
}

/**
 * Whether a pool that was not found could be in a node group: a group names it, or a group's selector finds no pool.
 */
function mayBeInGroup({ spec }: NumaOperator, name: string, pools: Pool[]): boolean {
  return spec.nodeGroups.some((group) => group.poolName === name || poolsOfGroup(group, pools).length === 0);
}
