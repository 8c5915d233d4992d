import type { KnativeFunction } from '../shared/engine/function.ts';
import { MachineConfigurations } from '../shared/openshift/disruption.ts';
import { NUMA_RESOURCE_NAME } from '../shared/openshift/numa.ts';
import { Pools } from '../shared/openshift/pools.ts';
import { canary } from '../shared/rules/canary/index.ts';
import { keysForEvent as keysOfCanary } from '../shared/rules/canary/observe.ts';
import { history } from '../shared/rules/history/index.ts';
import { numaStatus } from '../shared/rules/numa-status/index.ts';
import { poolHealth } from '../shared/rules/pool-health/index.ts';
import { rollout } from '../shared/rules/rollout/index.ts';
import { rteConfig } from '../shared/rules/rte-config/index.ts';
import { maintenanceWindow } from '../shared/rules/window/index.ts';
import { keysForEvent } from '../shared/rules/window/observe.ts';

const theNumaResource = (): string[] => [NUMA_RESOURCE_NAME];

export const poolPaused: KnativeFunction = {
  name: 'pool-paused',
  triggers: [{ resource: Pools }, { resource: MachineConfigurations, sharesSourceWith: Pools }],
  sweepMinutes: 10,
  routes: [
    { rule: rteConfig },
    { rule: numaStatus, keysForEvent: theNumaResource, keysForName: theNumaResource },
    { rule: rollout },
    { rule: poolHealth },
    { rule: maintenanceWindow, keysForEvent },
    { rule: canary, keysForEvent: keysOfCanary },
    { rule: history },
  ],
};
