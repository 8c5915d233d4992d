import { gzipSync } from 'node:zlib';
import { condition, namespace } from '../../../sandbox/objects/core.ts';
import { kubeletConf, kubeletConfig, machineConfig, pool, poolNode } from '../../../sandbox/objects/machine-config.ts';
import { exporterConfigMap, numaOperator, numaStatus, RESTRICTED, SINGLE_NODE } from '../../../sandbox/objects/numa.ts';
import { merge } from '../../../test/support/memory.ts';
import { NOW, ruleTable } from '../../../test/support/table.ts';
import { rteConfig } from './index.ts';

const OLD = 'kubelet:\n  topologyManagerPolicy: single-numa-node\n  topologyManagerScope: container\n';
const NEW = 'kubelet:\n  topologyManagerPolicy: restricted\n  topologyManagerScope: pod\n';
const FLAT = 'podExcludes: null\ntopologyManagerPolicy: single-numa-node\ntopologyManagerScope: container\n';
const MARK = { annotations: { 'poolwarden.dev/managed': 'true' } };
const IGNORE = { metadata: { annotations: { 'poolwarden.dev/ignore': 'true' } } };
const OWNED = { ownerReferences: [{ kind: 'KubeletConfig', name: 'k', uid: 'u1' }] };
const LABEL = 'pools.operator.machineconfiguration.openshift.io/cnf';

const groups = { nodeGroups: [{ poolName: 'cnf' }] };
const base = [
  namespace('openshift-numaresources'),
  numaOperator(groups),
  machineConfig('old', [kubeletConf(SINGLE_NODE)]),
  machineConfig('new', [kubeletConf(RESTRICTED)]),
  machineConfig('plain', [kubeletConf({})]),
];
const paused = [...base, pool('cnf', 'old', { to: 'new', paused: true }), kubeletConfig('k', 'cnf', RESTRICTED)];
const running = [...base, pool('cnf', 'old')];
const exported = (content, metadata) => exporterConfigMap('cnf', content, metadata);
const suffixed = (config, suffix) =>
  merge(config, { metadata: { annotations: { 'machineconfiguration.openshift.io/mc-name-suffix': suffix } } });
const rejected = (config) => ({
  ...config,
  status: { observedGeneration: 1, conditions: [condition('Failure', true, { message: 'not allowed' })] },
});
const hosted = (name, payload) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: {
    name,
    namespace: 'openshift-config-managed',
    labels: { 'hypershift.openshift.io/kubeletconfig-config': 'true', 'hypershift.openshift.io/nodePool': 'cnf' },
  },
  data: { config: JSON.stringify(kubeletConfig('k', 'any', payload)) },
});
const withContents = (contents) => [
  ...paused,
  machineConfig('old', [
    { path: '/etc/other', contents: { source: 'data:,x' } },
    { path: '/etc/kubernetes/kubelet.conf', filesystem: 'root', contents },
  ]),
  exported(NEW),
];

const repairs = (content) => ({
  verdict: 'planned ConfigDrifted',
  writes: [
    [
      'patch ConfigMap numaresourcesoperator-cnf',
      { metadata: { labels: exported().metadata.labels }, data: { 'config.yaml': content } },
    ],
  ],
});
const creates = (content) => ({
  verdict: 'planned ConfigMissing',
  writes: [['create ConfigMap numaresourcesoperator-cnf', exported(content, MARK)]],
});
const json = JSON.stringify({ ...SINGLE_NODE, note: 'a+b' });

ruleTable(rteConfig, 'cnf', [
  {
    name: 'paused: a ConfigMap that got ahead is put back',
    objects: [...paused, exported(NEW, OWNED)],
    ...repairs(OLD),
  },
  { name: 'paused: a new node group gets its ConfigMap, marked and with no owner', objects: paused, ...creates(OLD) },
  {
    name: 'paused: another spelling of the right values is left',
    objects: [...paused, exported(JSON.stringify({ kubelet: SINGLE_NODE }))],
    verdict: 'unchanged InSync',
  },
  { name: 'paused: a file that cannot be read is drift', objects: [...paused, exported('a: [')], ...repairs(OLD) },
  {
    name: "paused: the nodes' own word beats the pool's status",
    objects: [...paused, poolNode('a', ['worker', 'cnf'], 'new'), exported(OLD)],
    ...repairs(NEW),
  },
  {
    name: 'paused: nodes that disagree are reported',
    objects: [...paused, poolNode('a', ['cnf'], 'old'), poolNode('b', ['cnf'], 'new'), exported(NEW)],
    verdict: 'unchanged MixedNodes',
    says: ['restricted', 'single-numa-node'],
  },
  {
    name: 'paused: two configs with the same values are no disagreement',
    objects: [
      ...paused,
      machineConfig('old2', [kubeletConf({ ...SINGLE_NODE, maxPods: 9 })]),
      poolNode('a', ['cnf'], 'old'),
      poolNode('b', ['cnf'], 'old2'),
      exported(NEW),
    ],
    ...repairs(OLD),
  },
  {
    name: "paused: a master that matches the selector is not the pool's node",
    objects: [
      ...paused,
      pool('master', 'new'),
      poolNode('m', ['master', 'cnf'], 'new'),
      poolNode('a', ['cnf'], 'old'),
      exported(NEW),
    ],
    ...repairs(OLD),
  },
  {
    name: 'paused: a deleted KubeletConfig changes nothing',
    objects: [...base, pool('cnf', 'old', { paused: true }), exported(OLD, OWNED)],
    verdict: 'unchanged InSync',
  },
  {
    name: 'paused: a first KubeletConfig is not exported early',
    objects: [...paused, pool('cnf', 'plain', { to: 'new', paused: true })],
    ...creates('kubelet: {}\n'),
  },
  {
    name: 'paused: a pause alone does not restart an exporter that has the defaults',
    objects: [...base, pool('cnf', 'plain', { paused: true })],
    verdict: 'unchanged NothingToExport',
  },
  {
    name: 'paused: a missing rendered config is waited for',
    objects: [...paused, pool('cnf', 'gone', { paused: true }), exported(NEW)],
    verdict: 'waiting RenderedConfigMissing',
  },
  {
    name: 'paused: pod excludes come from the resource',
    objects: [
      ...paused,
      numaOperator({ ...groups, podExcludes: [{ namespace: '123', name: '*' }, { namespace: 'a-*' }] }),
      exported(OLD),
    ],
    ...repairs(
      `${OLD}podExclude:\n- namePattern: '*'\n  namespacePattern: "123"\n- namePattern: ""\n  namespacePattern: a-*\n`,
    ),
  },

  {
    name: 'kubelet.conf: percent-encoded JSON',
    objects: withContents({ source: `data:text/plain,${encodeURI(json)}` }),
    ...repairs(OLD),
  },
  {
    name: 'kubelet.conf: gzipped base64',
    objects: withContents({ compression: 'gzip', source: `data:;base64,${gzipSync(json).toString('base64')}` }),
    ...repairs(OLD),
  },
  {
    name: 'kubelet.conf: gzipped and percent-encoded',
    objects: withContents({
      compression: 'gzip',
      source: `data:,${gzipSync(json).toString('hex').replace(/../g, '%$&')}`,
    }),
    ...repairs(OLD),
  },
  ...Object.entries({
    'no data URL': { source: 'https://example.com/kubelet.conf' },
    'base64 is broken': { source: 'data:;base64,a!b@' },
    'percent-encoding is broken': { source: 'data:,100%' },
    'gzip is broken': { compression: 'gzip', source: 'data:,plain' },
    'over 4 MiB': {
      compression: 'gzip',
      source: `data:;base64,${gzipSync(Buffer.alloc(5 << 20, 32)).toString('base64')}`,
    },
    'line 1': { source: 'data:,a:%20b:%20c' },
    'no KubeletConfiguration': { source: 'data:,words' },
  }).map(([cause, contents]) => ({
    name: `kubelet.conf: ${cause}`,
    objects: withContents(contents),
    verdict: 'blocked BadData',
    says: [cause, 'MachineConfig old'],
  })),

  {
    name: "running: the one KubeletConfig's values are written, though it has no status yet",
    objects: [...running, kubeletConfig('k', 'cnf', RESTRICTED), exported(OLD, OWNED)],
    ...repairs(NEW),
  },
  {
    name: 'running: an unset value is left out',
    objects: [...running, kubeletConfig('k', 'cnf', { topologyManagerScope: 'pod' })],
    ...creates('kubelet:\n  topologyManagerScope: pod\n'),
  },
  {
    name: 'running: a KubeletConfig counts for every pool it selects',
    objects: [
      ...running,
      pool('a', 'old'),
      numaOperator({ nodeGroups: [{ poolName: 'a' }, { poolName: 'cnf' }] }),
      merge(kubeletConfig('k', 'cnf', RESTRICTED), {
        spec: {
          machineConfigPoolSelector: { matchLabels: null, matchExpressions: [{ key: 'x', operator: 'DoesNotExist' }] },
        },
      }),
    ],
    ...creates(NEW),
  },
  {
    name: 'running: a rejected KubeletConfig blocks',
    objects: [...running, rejected(kubeletConfig('k', 'cnf', RESTRICTED)), kubeletConfig('good', 'cnf', SINGLE_NODE)],
    verdict: 'blocked KubeletConfigRejected',
    says: ['not allowed', 'good wins'],
  },
  {
    name: 'running: a rejection of an earlier spec does not',
    objects: [...running, merge(rejected(kubeletConfig('k', 'cnf', RESTRICTED)), { metadata: { generation: 2 } })],
    ...creates(NEW),
  },
  {
    name: 'running: an empty selector misleads the operator',
    objects: [
      ...running,
      merge(kubeletConfig('k', 'cnf', RESTRICTED), { spec: { machineConfigPoolSelector: { matchLabels: null } } }),
    ],
    verdict: 'blocked KubeletConfigRejected',
  },
  {
    name: 'running: of several that disagree, the highest suffix wins',
    objects: [
      ...running,
      suffixed(kubeletConfig('a', 'cnf', { maxPods: 9 }), '1'),
      suffixed(kubeletConfig('b', 'cnf', RESTRICTED), ''),
    ],
    verdict: 'blocked KubeletConfigsDisagree',
    says: ['KubeletConfig a wins'],
  },
  {
    name: 'running: a later one with no payload resets the nodes',
    objects: [
      ...running,
      suffixed(kubeletConfig('a', 'cnf'), '1'),
      suffixed(kubeletConfig('b', 'cnf', RESTRICTED), ''),
    ],
    verdict: 'blocked KubeletConfigsDisagree',
    says: ['KubeletConfig a wins'],
  },
  {
    name: 'running: several that agree are as good as one',
    objects: [...running, kubeletConfig('a', 'cnf', RESTRICTED), kubeletConfig('b', 'cnf', RESTRICTED)],
    ...creates(NEW),
  },
  {
    name: 'running: inherited values get a ConfigMap',
    objects: [...running, kubeletConfig('k', 'worker', RESTRICTED)],
    ...creates(OLD),
  },
  {
    name: 'running: a marked one follows the nodes down to nothing',
    objects: [...base, pool('cnf', 'plain'), exported(OLD, MARK)],
    ...repairs('kubelet: {}\n'),
  },
  {
    name: 'running: an unmarked one is only reported',
    objects: [...running, exported(NEW)],
    verdict: 'unchanged NotManaged',
  },
  {
    name: 'running: no settings need no ConfigMap',
    objects: [...base, pool('cnf', 'plain')],
    verdict: 'unchanged NothingToExport',
  },
  {
    name: 'running: a dangling owner is waited for',
    objects: [...running, exported(NEW, { ...OWNED, ...MARK })],
    verdict: 'waiting OwnerGone',
  },
  {
    name: 'running: so is an owner that was made anew',
    objects: [
      ...running,
      merge(kubeletConfig('k', 'cnf', SINGLE_NODE), { metadata: { uid: 'u2' } }),
      exported(NEW, OWNED),
    ],
    verdict: 'waiting OwnerGone',
  },

  {
    name: 'layout: 4.17 reads the flat one',
    objects: [...paused, numaOperator(groups, numaStatus('4.17', ['cnf'])), exported(OLD)],
    ...repairs(FLAT),
  },
  {
    name: 'layout: also while it is stuck on the paused pool',
    objects: [
      ...paused,
      numaOperator(groups, { conditions: [condition('Progressing', true, { message: 'cnf is updating' })] }),
    ],
    ...creates(FLAT),
  },
  {
    name: 'layout: an upgrade during the pause is drift',
    objects: [...paused, numaOperator(groups, numaStatus('4.22', ['cnf'])), exported(FLAT)],
    ...repairs(OLD),
  },
  {
    name: 'layout: without a status the existing one stays',
    objects: [...paused, exported('topologyManagerPolicy: restricted\n')],
    ...repairs(FLAT),
  },
  {
    name: 'layout: flat excludes are a sorted map',
    objects: [
      ...paused,
      numaOperator({
        ...groups,
        podExcludes: [
          { namespace: 'n10', name: 'x' },
          { namespace: 'n9', name: 'a' },
          { namespace: 'n9', name: 'no' },
          { namespace: '*', name: 'b' },
        ],
      }),
      exported(FLAT),
    ],
    ...repairs(FLAT.replace(' null', `\n  '*': b\n  n9: "no"\n  n10: x`)),
  },

  ...[
    ['In', [''], true],
    ['NotIn', [''], false],
    ['Exists', [], true],
    ['DoesNotExist', [], false],
    ['Near', [], false],
  ].map(([operator, values, selects]) => ({
    name: `a node group's selector with ${operator}`,
    objects: [
      ...paused,
      numaOperator({
        nodeGroups: [{ machineConfigPoolSelector: { matchExpressions: [{ key: LABEL, operator, values }] } }],
      }),
    ],
    ...(selects ? creates(OLD) : { verdict: 'unchanged NotApplicable' }),
  })),
  {
    name: 'HyperShift: the labelled ConfigMap is the source',
    objects: [...base, hosted('one', RESTRICTED), exported(OLD)],
    ...repairs(NEW),
  },
  {
    name: 'HyperShift: two sources that disagree block',
    objects: [...base, hosted('one', RESTRICTED), hosted('two', SINGLE_NODE)],
    verdict: 'blocked KubeletConfigsDisagree',
  },
  {
    name: 'HyperShift: no source, no write',
    objects: [...base, exported(OLD, MARK)],
    verdict: 'unchanged NothingToExport',
  },
  {
    name: 'a terminating namespace means that the rule does not apply',
    objects: [...paused, merge(base[0], { metadata: { deletionTimestamp: NOW } })],
    verdict: 'unchanged NotApplicable',
  },
  {
    name: 'NUMA_NAMESPACE is followed',
    env: { NUMA_NAMESPACE: 'numa' },
    objects: [...paused, namespace('numa'), exported(OLD, { namespace: 'numa' })],
    verdict: 'unchanged InSync',
  },
  {
    name: 'an ignored pool is left alone',
    objects: [...paused, merge(pool('cnf', 'old', { paused: true }), IGNORE)],
    verdict: 'unchanged Ignored',
  },
  {
    name: 'so is every pool of an ignored resource',
    objects: [...paused, merge(numaOperator(groups), IGNORE)],
    verdict: 'unchanged Ignored',
  },
  {
    name: 'layout: an old operator is known also when it is Progressing with no message',
    objects: [
      ...paused,
      numaOperator(groups, { conditions: [condition('Progressing', true)], daemonsets: [{ name: 'earlier' }] }),
    ],
    ...creates(FLAT),
  },
]);
