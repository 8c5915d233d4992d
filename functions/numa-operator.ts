import type { KnativeFunction } from '../shared/engine/function.ts';
import type { Scope } from '../shared/engine/rule.ts';
import { ConfigMaps } from '../shared/openshift/core.ts';
import { NUMA_NAMESPACE, NUMA_RESOURCE_NAME, NumaOperators, poolOfExporter } from '../shared/openshift/numa.ts';
import { numaStatus } from '../shared/rules/numa-status/index.ts';
import { rteConfig } from '../shared/rules/rte-config/index.ts';
import { OPERATOR_LABEL } from '../shared/rules/rte-config/keys.ts';

/** The pools of the node groups. The NUMA operator ignores a NUMAResourcesOperator that has any other name. */
async function poolsOf(name: string, scope: Scope): Promise<string[]> {
  return name === NUMA_RESOURCE_NAME ? rteConfig.keys(scope) : [];
}

export const numaOperator: KnativeFunction = {
  name: 'numa-operator',
  triggers: [
    { resource: NumaOperators },
    // While a pool is paused, the operator may not create its ConfigMap again, and a deletion changes nothing else.
    { resource: ConfigMaps, namespace: NUMA_NAMESPACE, labels: { [OPERATOR_LABEL]: NUMA_RESOURCE_NAME } },
  ],
  sweepMinutes: 10,
  routes: [
    { rule: numaStatus, keysForEvent: ({ resource, name }) => (resource === ConfigMaps ? [] : [name]) },
    {
      rule: rteConfig,
      keysForEvent: ({ resource, name }, scope) =>
        resource === ConfigMaps ? [poolOfExporter({ name }) ?? []].flat() : poolsOf(name, scope),
      keysForName: poolsOf,
    },
  ],
};
