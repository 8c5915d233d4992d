import { HOLD, HOLD_OPT_IN, ROLLOUT } from '../../annotations.ts';
import { type Access, changesOnly, onlyChange } from '../../engine/access.ts';
import { CLUSTER, Nodes } from '../../openshift/core.ts';
import { MachineConfigurations } from '../../openshift/disruption.ts';
import { OsBuilds, OsConfigs } from '../../openshift/layering.ts';
import { MachineConfigs } from '../../openshift/machine-configs.ts';
import { Pools, REQUIRED_FOR_UPGRADE } from '../../openshift/pools.ts';

const paused = (root: string): string => `dyn(${root}).?spec.?paused.orValue(false)`;
const annotation = (root: string, name: string): string => `${root}.metadata.?annotations[?'${name}'].orValue('')`;
const holds = (root: string): string =>
  `(${annotation(root, HOLD)} != '' && !${annotation(root, HOLD)}.contains('"yielded":true'))`;
const pauses = `(${paused('object')} && !${paused('oldObject')})`;
const mayBeHeld = `${annotation('oldObject', HOLD_OPT_IN)}.lowerAscii() == 'true' && !(oldObject.metadata.name in ['master', 'arbiter']) && !oldObject.metadata.?labels[?'${REQUIRED_FOR_UPGRADE}'].hasValue()`;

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
        ...onlyChange({ fields: ['spec'], annotations: [ROLLOUT, HOLD] }),
        { expression: changesOnly('spec', ['paused']), message: "may change only spec.paused in a pool's spec" },
        {
          expression: `!${pauses} || (${mayBeHeld} && ${holds('object')})`,
          message: `may pause a pool only if the pool has the annotation ${HOLD_OPT_IN}=true and is not part of the control plane, and must set the annotation ${HOLD} in the same write`,
        },
        {
          expression: `${paused('object')} || !${paused('oldObject')} || ${holds('oldObject')}`,
          message: `may unpause a pool only if the annotation ${HOLD} shows that Poolwarden paused it`,
        },
        // Without this limit, one write could add the annotation to someone else's pause, and a second could unpause.
        {
          expression: `!${holds('object')} || ${holds('oldObject')} || ${pauses}`,
          message: `may claim a pause with the annotation ${HOLD} only in the write that pauses the pool`,
        },
      ],
    },
  ],
};
