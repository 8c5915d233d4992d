import type { KnativeFunction } from '../shared/engine/function.ts';
import type { Scope } from '../shared/engine/rule.ts';
import { NUMA_RESOURCE_NAME, NumaOperators } from '../shared/openshift/numa.ts';
import { numaStatus } from '../shared/rules/numa-status/index.ts';
import { rteConfig } from '../shared/rules/rte-config/index.ts';

/** The pools of the node groups. The NUMA operator ignores a NUMAResourcesOperator that has any other name. */
async function poolsOf(name: string, scope: Scope): Promise<string[]> {
  return name === NUMA_RESOURCE_NAME ? rteConfig.keys(scope) : [];
}

export const numaOperator: KnativeFunction = {
  name: 'numa-operator',
  triggers: [{ resource: NumaOperators }],
  sweepMinutes: 10,
  routes: [
    { rule: numaStatus },
    { rule: rteConfig, keysForEvent: ({ name }, scope) => poolsOf(name, scope), keysForName: poolsOf },
  ],
};
