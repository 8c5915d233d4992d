import { type Access, changesOnly } from '../../engine/access.ts';
import { NUMA_RESOURCE_NAME, NumaOperators, OUR_PAUSED_REASON, PAUSED_CONDITION } from '../../openshift/numa.ts';
import { Pools } from '../../openshift/pools.ts';

const theirConditions = (root: string): string =>
  `dyn(${root}).?status.?conditions.orValue([]).filter(c, c.type != '${PAUSED_CONDITION}' || c.?reason.orValue('') != '${OUR_PAUSED_REASON}')`;

const besidesConfigs = (root: string, list: string): string =>
  `dyn(${root}).?status.?${list}.orValue([]).map(e, [e.?name, e.?selector, e.?conditions, e.?daemonsets])`;

export const access: Access = {
  reads: [
    { resource: NumaOperators, verbs: ['get'] },
    { resource: Pools, verbs: ['list'] },
  ],
  writes: [
    {
      resource: NumaOperators,
      subresource: 'status',
      verbs: ['patch'],
      names: [NUMA_RESOURCE_NAME],
      limits: [
        {
          expression: changesOnly('status', ['conditions', 'machineconfigpools', 'nodeGroups']),
          message: 'may change only configs and its own condition',
        },
        {
          expression: `${theirConditions('object')} == ${theirConditions('oldObject')}`,
          message: "may change no condition of the operator's",
        },
        ...['machineconfigpools', 'nodeGroups'].map((list) => ({
          expression: `${besidesConfigs('object', list)} == ${besidesConfigs('oldObject', list)}`,
          message: `may change only the configs in ${list}`,
        })),
      ],
    },
  ],
};
