import { defineRule, type Rule } from '../../engine/rule.ts';
import { CLUSTER, Nodes, Pods } from '../../openshift/core.ts';
import { MachineConfigurations } from '../../openshift/disruption.ts';
import { DisruptionBudgets } from '../../openshift/disruption-budgets.ts';
import { ContainerRuntimeConfigs, KubeletConfigs } from '../../openshift/kubelet-configs.ts';
import { OsBuilds, OsConfigs } from '../../openshift/layering.ts';
import { MachineConfigs } from '../../openshift/machine-configs.ts';
import { Pools } from '../../openshift/pools.ts';
import { observe, type Snapshot } from './observe.ts';
import { plan, reasons } from './plan.ts';

export const poolHealth: Rule<Snapshot> = defineRule<Snapshot>({
  name: 'pool-health',
  summary: 'reports why a pool has stalled, and what to do next',
  reasons,
  keyKind: Pools,
  access: {
    reads: [
      { resource: Pools, verbs: ['get', 'list'] },
      { resource: Nodes, verbs: ['get', 'list'] },
      { resource: MachineConfigs, verbs: ['get'] },
      { resource: KubeletConfigs, verbs: ['list'] },
      { resource: ContainerRuntimeConfigs, verbs: ['list'] },
      { resource: OsConfigs, verbs: ['list'] },
      { resource: OsBuilds, verbs: ['list'] },
      { resource: MachineConfigurations, verbs: ['get'], names: [CLUSTER] },
      { resource: DisruptionBudgets, verbs: ['list'] },
      { resource: Pods, verbs: ['list'], mattersIn: () => false },
    ],
  },
  observe,
  plan,
});
