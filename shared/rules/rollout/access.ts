import { HOLD_OPT_IN, ROLLOUT } from '../../annotations.ts';
import { type Access, changesOnly, onlyChange } from '../../engine/access.ts';
import { CLUSTER, Nodes } from '../../openshift/core.ts';
import { MachineConfigurations } from '../../openshift/disruption.ts';
import { OsBuilds, OsConfigs } from '../../openshift/layering.ts';
import { MachineConfigs } from '../../openshift/machine-configs.ts';
import { Pools } from '../../openshift/pools.ts';
import { PAUSE_ANNOTATIONS, pauseLimits } from '../../rollouts/pause/limits.ts';

const optedIn = {
  expression: `oldObject.metadata.?annotations[?'${HOLD_OPT_IN}'].orValue('').lowerAscii() == 'true'`,
  words: `the annotation ${HOLD_OPT_IN}=true`,
};

export const access: Access = {
  reads: [
    { resource: Pools, verbs: ['get', 'list'] },
    { resource: MachineConfigs, verbs: ['get'] },
    { resource: OsConfigs, verbs: ['list'] },
    { resource: OsBuilds, verbs: ['list'] },
    { resource: MachineConfigurations, verbs: ['get'], names: [CLUSTER] },
    { resource: Nodes, verbs: ['get', 'list'] },
  ],
  writes: [
    {
      resource: Pools,
      verbs: ['patch'],
      limits: [
        ...onlyChange({ fields: ['spec'], annotations: [ROLLOUT, ...PAUSE_ANNOTATIONS] }),
        { expression: changesOnly('spec', ['paused']), message: "may change only spec.paused in a pool's spec" },
        ...pauseLimits(optedIn),
      ],
    },
  ],
};
