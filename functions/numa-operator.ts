import type { KnativeFunction } from '../shared/engine/function.ts';
import { NUMA_RESOURCE_NAME, NumaOperators } from '../shared/openshift/numa.ts';
import { numaStatus } from '../shared/rules/numa-status/index.ts';
import { rteConfig } from '../shared/rules/rte-config/index.ts';

export const numaOperator: KnativeFunction = {
  name: 'numa-operator',
  triggers: [{ resource: NumaOperators }],
  sweepMinutes: 10,
  routes: [
    { rule: numaStatus },
    { rule: rteConfig, keysForName: (name, scope) => (name === NUMA_RESOURCE_NAME ? rteConfig.keys(scope) : []) },
  ],
};
