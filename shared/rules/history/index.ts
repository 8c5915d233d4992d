import { defineRule } from '../../engine/define-rule.ts';
import type { Rule } from '../../engine/rule.ts';
import { CLUSTER, Nodes } from '../../openshift/core.ts';
import { MachineConfigurations } from '../../openshift/disruption.ts';
import { OsBuilds, OsConfigs } from '../../openshift/layering.ts';
import { MachineConfigs } from '../../openshift/machine-configs.ts';
import { Pools } from '../../openshift/pools.ts';
import { keys, observe, type Snapshot } from './observe.ts';
import { plan, reasons } from './plan.ts';

export const history: Rule<Snapshot> = defineRule<Snapshot>({
  name: 'history',
  summary: 'records each rollout, so that `poolwarden history` can say when and why a node rebooted',
  reasons,
  keyKind: Pools,
  access: {
    reads: [
      { resource: Pools, verbs: ['get', 'list'] },
      { resource: Nodes, verbs: ['get', 'list'] },
      { resource: MachineConfigs, verbs: ['get'] },
      { resource: OsConfigs, verbs: ['list'] },
      { resource: OsBuilds, verbs: ['list'] },
      { resource: MachineConfigurations, verbs: ['get'], names: [CLUSTER] },
    ],
  },
  keys,
  observe,
  plan,
});
