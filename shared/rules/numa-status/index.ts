import { type Access, changesOnly, type Limit } from '../../engine/access.ts';
import { CLEAN, cleanupVerdict } from '../../engine/cleanup.ts';
import { withWrites } from '../../engine/plan.ts';
import { defineRule, type Rule } from '../../engine/rule.ts';
import {
  EXPORTER_PREFIX,
  NUMA_RESOURCE_NAME,
  NumaOperators,
  OUR_PAUSED_REASON,
  PAUSED_CONDITION,
} from '../../openshift/numa.ts';
import { Pools } from '../../openshift/pools.ts';
import { withdrawCondition } from './correct-status.ts';
import { keys, observe, type Snapshot } from './observe.ts';
import { plan } from './plan.ts';
import { reasons, words } from './verdicts.ts';

const listIn = (root: string, list: string): string => `dyn(${root}).?status.?${list}.orValue([])`;

/**
 * A limit under which a write may add no entry to a list of the status, and may remove only the entries for which
 * `mayGo` is true. Both `mayGo` and `compared` are CEL over an entry `e`. Fields outside `compared` may change freely.
 */
function onlyLoses(list: string, mayGo: string, message: string, compared = 'e'): Limit {
  const remaining = `${listIn('oldObject', list)}.filter(e, ${compared} in kept || !(${mayGo})).map(e, ${compared})`;
  return { expression: `[${listIn('object', list)}.map(e, ${compared})].all(kept, ${remaining} == kept)`, message };
}

// A policy cannot see which pools a group's selector reaches, so it protects only the pools that a group names.
const isInNoGroup = (name: string, prefix = ''): string =>
  `!dyn(oldObject).?spec.?nodeGroups.orValue([]).exists(g, '${prefix}' + g.?poolName.orValue('') == ${name})`;
const isRemovedDaemonSet = isInNoGroup('e.name', EXPORTER_PREFIX);
const ALL_BUT_CONFIG = '[e.?name, e.?selector, e.?conditions, e.?daemonsets]';
const onlyRemovedGroups = (list: string): string =>
  `may add nothing to status.${list}, and may remove only the entries of a node group that no longer exists`;

const access: Access = {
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
          expression: changesOnly('status', [
            'conditions',
            'machineconfigpools',
            'nodeGroups',
            'daemonsets',
            'relatedObjects',
          ]),
          message: 'may change only the lists in the status',
        },
        onlyLoses(
          'conditions',
          `e.type == '${PAUSED_CONDITION}' && e.?reason.orValue('') == '${OUR_PAUSED_REASON}'`,
          `may remove the condition ${PAUSED_CONDITION} that it added itself, and may change no other condition`,
        ),
        onlyLoses('machineconfigpools', isInNoGroup('e.name'), onlyRemovedGroups('machineconfigpools'), ALL_BUT_CONFIG),
        onlyLoses('nodeGroups', isInNoGroup('e.selector'), onlyRemovedGroups('nodeGroups'), ALL_BUT_CONFIG),
        onlyLoses('daemonsets', isRemovedDaemonSet, onlyRemovedGroups('daemonsets')),
        onlyLoses(
          'relatedObjects',
          `e.resource == 'daemonsets' && ${isRemovedDaemonSet}`,
          onlyRemovedGroups('relatedObjects'),
        ),
      ],
    },
  ],
};

export const numaStatus: Rule<Snapshot> = defineRule<Snapshot>({
  name: 'numa-status',
  summary: "the NUMA operator's status agrees with its spec",
  reasons,
  access,
  keyKind: NumaOperators,
  keys,
  observe,
  plan,
  cleanup: {
    keys,
    async observe(name, scope) {
      const snapshot = await observe(name, scope);
      const why = cleanupVerdict('Removed', words.conditionRemoved);
      const step = snapshot && withdrawCondition(snapshot.operator, why);
      return snapshot && { subject: snapshot.subject, plan: step ? withWrites(step) : CLEAN };
    },
  },
});
