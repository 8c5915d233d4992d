import { LATENCY_STEP, TARGET_PROFILE } from '../../annotations.ts';
import { type Access, changesOnly, onlyChange, sameExcept } from '../../engine/access.ts';
import { annotationCleanup } from '../../engine/cleanup.ts';
import { defineRule, type Rule } from '../../engine/rule.ts';
import { CLUSTER, ConfigMaps, Nodes } from '../../openshift/core.ts';
import { KubeletConfigs } from '../../openshift/kubelet-configs.ts';
import { NodeConfigs, OPERANDS } from '../../openshift/latency.ts';
import { KUBELET_CONF, MachineConfigs } from '../../openshift/machine-configs.ts';
import { Pools } from '../../openshift/pools.ts';
import { NAMES_OF_99S } from './frequency.ts';
import { keys, observe, type Snapshot } from './observe.ts';
import { plan } from './plan.ts';
import { reasons } from './verdicts.ts';

const files = (root: string): string => `dyn(${root}).spec.config.storage.files`;
const others = (root: string): string => `${files(root)}.map(f, f.path == '${KUBELET_CONF}' ? dyn(f.path) : f)`;
const conf = (root: string): string => `${files(root)}.filter(f, f.path == '${KUBELET_CONF}')`;
const after = `${conf('object')}[0]`;
const before = `${conf('oldObject')}[0]`;

const onlyTheSource = [
  changesOnly('spec', ['config']),
  changesOnly('spec.config', ['storage']),
  changesOnly('spec.config.storage', ['files']),
  `${others('object')} == ${others('oldObject')} && size(${conf('object')}) == 1`,
  sameExcept(after, before, ['contents']),
  sameExcept(`${after}.contents`, `${before}.contents`, ['source']),
  `${after}.contents.source.startsWith('data:text/plain')`,
];

const profileOf = (root: string): string => `dyn(${root}).?spec.?workerLatencyProfile.orValue('')`;

const access: Access = {
  reads: [
    { resource: NodeConfigs, verbs: ['get', 'list'] },
    { resource: Pools, verbs: ['list'] },
    { resource: KubeletConfigs, verbs: ['list'] },
    { resource: MachineConfigs, verbs: ['get'] },
    { resource: Nodes, verbs: ['get', 'list'] },
    ...OPERANDS.flatMap(({ kind, namespace }): Access['reads'] => [
      { resource: kind, verbs: ['get'], names: [CLUSTER] },
      { resource: ConfigMaps, verbs: ['get'], namespace },
    ]),
  ],
  writes: [
    {
      // The right to patch a MachineConfig gives root access to every node of its pools, so the limits are strict.
      resource: MachineConfigs,
      verbs: ['patch'],
      names: NAMES_OF_99S,
      limits: [
        ...onlyChange({ fields: ['spec'] }),
        ...onlyTheSource.map((expression) => ({
          expression,
          message: `may change only the contents of the file ${KUBELET_CONF}`,
        })),
      ],
    },
    {
      resource: NodeConfigs,
      verbs: ['patch'],
      names: [CLUSTER],
      limits: [
        ...onlyChange({ fields: ['spec'], annotations: [LATENCY_STEP] }),
        {
          expression: changesOnly('spec', ['workerLatencyProfile']),
          message: 'may change only spec.workerLatencyProfile',
        },
        {
          expression:
            `${profileOf('object')} == ${profileOf('oldObject')} || ` +
            `oldObject.metadata.?annotations[?'${TARGET_PROFILE}'].hasValue()`,
          message: `may change spec.workerLatencyProfile only while the annotation ${TARGET_PROFILE} is set`,
        },
      ],
    },
  ],
};

export const latencyProfile: Rule<Snapshot> = defineRule<Snapshot>({
  name: 'latency-profile',
  summary: 'the worker latency profile reaches every worker, and changes in safe steps',
  reasons,
  access,
  keyKind: NodeConfigs,
  keys,
  observe,
  plan,
  cleanup: annotationCleanup(NodeConfigs, LATENCY_STEP),
});
