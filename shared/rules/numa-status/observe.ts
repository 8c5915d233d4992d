import { requireCovered } from '../../cluster/reader.ts';
import type { Scope, Subject } from '../../engine/rule.ts';
import { NUMA_RESOURCE_NAME, type NumaOperator, NumaOperators } from '../../openshift/numa.ts';
import { type Pool, Pools } from '../../openshift/pools.ts';

export interface Snapshot {
  subject: Subject;
  operator: NumaOperator;
  pools: Pool[];
}

export async function keys({ reader }: Scope): Promise<string[]> {
  return (await reader.get(NumaOperators, NUMA_RESOURCE_NAME)) ? [NUMA_RESOURCE_NAME] : [];
}

export async function observe(name: string, { reader }: Scope): Promise<Snapshot | undefined> {
  if (name !== NUMA_RESOURCE_NAME) return undefined;
  requireCovered(reader, NumaOperators);
  const [operator, pools] = await Promise.all([reader.get(NumaOperators, name), reader.list(Pools)]);
  if (!operator) return undefined;
  // On HyperShift there are no pools to collect.
  if (operator.status.machineconfigpools.length > 0) requireCovered(reader, Pools);
  return { subject: { resource: NumaOperators, object: operator }, operator, pools };
}
