import { gzipSync } from 'node:zlib';
import {
  condition,
  file,
  kubeletConf,
  kubeletConfig,
  machineConfig,
  namespace,
  PASSING,
  pool,
  poolNode,
  renderedConfig,
} from '../../../sandbox/objects/machine-config.ts';
import {
  exporterConfigMap,
  numaOperator,
  numaStatus,
  RESTRICTED,
  SINGLE_NODE,
} from '../../../sandbox/stand-ins/numa-operator.ts';
import { FLAT, NEW, OLD } from '../../../test/support/exporter-configs.ts';
import { merge } from '../../../test/support/memory.ts';
import { NOW, ruleTable, secondsAgo } from '../../../test/support/table.ts';
import { rteConfig } from './index.ts';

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
const rejected = (config, message = 'not allowed') => ({
  ...config,
  status: { observedGeneration: 1, conditions: [condition('Failure', true, { message })] },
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
const takesOver = (content?) => ({
  verdict: content ? 'planned ConfigDrifted' : 'planned DeadOwnerRemoved',
  writes: [
    [
      'patch ConfigMap numaresourcesoperator-cnf',
      {
        metadata: { labels: exported().metadata.labels, ...MARK, ownerReferences: null },
        data: content && { 'config.yaml': content },
      },
    ],
  ],
});
const nodesOn = (...configs) => configs.map((config, n) => poolNode(`n${n}`, ['cnf'], config));
const dropIn = (name, content) => file(`/etc/openshift/kubelet.conf.d/${name}`, content);
const acceptedAgo = (seconds, payload = RESTRICTED) => ({
  ...kubeletConfig('k', 'cnf', payload),
  status: {
    observedGeneration: 1,
    conditions: [condition('Success', true, { lastTransitionTime: secondsAgo(seconds) })],
  },
});
const broad = suffixed(
  merge(kubeletConfig('broad', 'cnf', RESTRICTED), {
    spec: {
      machineConfigPoolSelector: { matchLabels: null, matchExpressions: [{ key: 'x', operator: 'DoesNotExist' }] },
    },
  }),
  '',
);
const secondOfTwo = [
  ...running,
  pool('a', 'old'),
  numaOperator({ nodeGroups: [{ poolName: 'a' }, { poolName: 'cnf' }] }),
  broad,
];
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
    name: "paused: the nodes' annotations count, and not the pool's status",
    objects: [...paused, poolNode('a', ['worker', 'cnf'], 'new'), exported(OLD)],
    ...repairs(NEW),
  },
  {
    name: 'paused: where nodes disagree, values that some of them run stay',
    objects: [...paused, ...nodesOn('old', 'old', 'new'), exported(NEW)],
    verdict: 'unchanged MixedNodes',
    says: ['restricted', 'single-numa-node'],
  },
  {
    name: 'paused: values that no node runs give way to those that most run',
    objects: [...paused, ...nodesOn('old', 'new', 'new'), exported('kubelet: {}\n')],
    ...repairs(NEW),
  },
  {
    name: "paused: where the nodes are evenly split, a missing ConfigMap gets the values of the pool's old config",
    objects: [...paused, ...nodesOn('new', 'old')],
    ...creates(OLD),
  },
  {
    name: 'paused: values that stay still get new excludes',
    objects: [
      ...paused,
      ...nodesOn('old', 'old', 'new'),
      numaOperator({ ...groups, podExcludes: [{ namespace: 'a', name: 'b' }] }),
      exported(NEW),
    ],
    ...repairs(`${NEW}podExclude:\n- namePattern: b\n  namespacePattern: a\n`),
  },
  {
    name: 'paused: an unset value is as good as the default one',
    objects: [...paused, exported('kubelet:\n  topologyManagerPolicy: single-numa-node\n')],
    verdict: 'unchanged InSync',
  },
  {
    name: 'paused: a withheld change is named',
    objects: [...paused, exported(OLD)],
    verdict: 'unchanged InSync',
    says: ['KubeletConfig k asks for policy restricted, scope pod. That change is withheld'],
  },
  {
    name: 'paused: on a release without policies, nothing is said to be withheld',
    objects: [...paused, renderedConfig('new', [], {}, '4.16.3'), exported(OLD)],
    verdict: 'unchanged InSync',
    never: ['withheld'],
  },
  {
    name: 'paused: with no change, nothing is said to be withheld',
    objects: [...paused, kubeletConfig('k', 'cnf', SINGLE_NODE), exported(OLD)],
    verdict: 'unchanged InSync',
    never: ['withheld'],
  },
  {
    name: 'paused: drop-ins beat kubelet.conf, in the order of their names, and other files there do not count',
    objects: [
      ...paused,
      machineConfig('old', [
        dropIn('20-b.conf', 'topologyManagerPolicy: restricted'),
        dropIn('10-a.conf', 'topologyManagerPolicy: best-effort\ntopologyManagerScope: pod'),
        dropIn('30-c.bak', 'topologyManagerPolicy: none'),
        kubeletConf(SINGLE_NODE),
      ]),
      exported(OLD),
    ],
    ...repairs(NEW),
  },
  {
    name: 'paused: before 4.21 the kubelet reads no drop-in',
    objects: [
      ...paused,
      renderedConfig('old', [kubeletConf(SINGLE_NODE), dropIn('a.conf', 'topologyManagerPolicy: none')], {}, '4.20.9'),
      exported(OLD),
    ],
    verdict: 'unchanged InSync',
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
    later: 'blocked RenderedConfigOverdue',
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
    name: 'kubelet.conf: percent-encoded JSON is read',
    objects: withContents({ source: `data:text/plain,${encodeURI(json)}` }),
    ...repairs(OLD),
  },
  {
    name: 'kubelet.conf: gzipped base64 is read',
    objects: withContents({ compression: 'gzip', source: `data:;base64,${gzipSync(json).toString('base64')}` }),
    ...repairs(OLD),
  },
  {
    name: 'kubelet.conf: gzipped and percent-encoded data is read',
    objects: withContents({
      compression: 'gzip',
      source: `data:,${gzipSync(json).toString('hex').replace(/../g, '%$&')}`,
    }),
    ...repairs(OLD),
  },
  ...Object.entries({
    'not a data URL': { source: 'https://example.com/kubelet.conf' },
    'base64 is broken': { source: 'data:;base64,a!b@' },
    'percent-encoding is broken': { source: 'data:,100%' },
    'gzip is broken': { compression: 'gzip', source: 'data:,plain' },
    'over 4 MiB': {
      compression: 'gzip',
      source: `data:;base64,${gzipSync(Buffer.alloc(5 << 20, 32)).toString('base64')}`,
    },
    'line 1': { source: 'data:,a:%20b:%20c' },
    'not a KubeletConfiguration': { source: 'data:,words' },
  }).map(([cause, contents]) => ({
    name: `kubelet.conf: a file that cannot be read blocks, and the message says "${cause}"`,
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
    name: 'running: the operator uses a KubeletConfig only for its first pool, so a later one follows its nodes',
    objects: secondOfTwo,
    ...creates(OLD),
  },
  {
    name: "running: a KubeletConfig for several pools does not clash with a later pool's own, which wins",
    objects: [...secondOfTwo, suffixed(kubeletConfig('k', 'cnf', SINGLE_NODE), '1'), exported(OLD, OWNED)],
    verdict: 'unchanged InSync',
  },
  {
    name: 'running: a rejected KubeletConfig blocks',
    objects: [...running, rejected(kubeletConfig('k', 'cnf', RESTRICTED)), kubeletConfig('good', 'cnf', SINGLE_NODE)],
    verdict: 'blocked KubeletConfigRejected',
    says: ['not allowed', 'get their settings from KubeletConfig good ('],
  },
  {
    name: 'running: a write that the operator tries again is no rejection',
    objects: [...running, rejected(kubeletConfig('k', 'cnf', RESTRICTED), PASSING.failedWrite)],
    ...creates(NEW),
  },
  {
    name: 'running: a rejection of an earlier spec does not block',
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
    name: 'running: of several KubeletConfigs that disagree, the one with the highest suffix wins',
    objects: [
      ...running,
      suffixed(kubeletConfig('a', 'cnf', { maxPods: 9 }), '1'),
      suffixed(kubeletConfig('b', 'cnf', RESTRICTED), ''),
    ],
    verdict: 'blocked KubeletConfigsDisagree',
    says: ['get their settings from KubeletConfig a ('],
  },
  {
    name: 'running: a later KubeletConfig with no settings still wins on the nodes',
    objects: [
      ...running,
      suffixed(kubeletConfig('a', 'cnf'), '1'),
      suffixed(kubeletConfig('b', 'cnf', RESTRICTED), ''),
    ],
    verdict: 'blocked KubeletConfigsDisagree',
    says: ['get their settings from KubeletConfig a ('],
  },
  {
    name: 'running: a KubeletConfig with a finalizer and no suffix counts as the first, and not as a new one',
    objects: [
      ...running,
      merge(kubeletConfig('z', 'cnf', { maxPods: 9 }), { metadata: { finalizers: ['99-cnf-generated-kubelet'] } }),
      suffixed(kubeletConfig('a', 'cnf', RESTRICTED), '1'),
    ],
    verdict: 'blocked KubeletConfigsDisagree',
    says: ['get their settings from KubeletConfig a (', 'Merge these KubeletConfigs'],
  },
  {
    name: "running: a PerformanceProfile's KubeletConfig is merged into through its owner",
    objects: [
      ...running,
      merge(suffixed(kubeletConfig('performance-p', 'cnf', RESTRICTED), ''), {
        metadata: { ownerReferences: [{ kind: 'PerformanceProfile', name: 'p' }] },
      }),
      suffixed(kubeletConfig('a', 'cnf', { maxPods: 9 }), '1'),
    ],
    verdict: 'blocked KubeletConfigsDisagree',
    says: [
      'performance-p (owned by PerformanceProfile p)',
      'the annotation kubeletconfig.experimental of PerformanceProfile p',
    ],
  },
  {
    name: 'running: just after an edit, the rendered config is waited for',
    objects: [...running, acceptedAgo(899), exported(NEW, OWNED)],
    verdict: 'waiting RenderPending',
    later: 'blocked NodesDiffer',
  },
  {
    name: 'running: nodes that still differ after 15 minutes block, both values are named, and nothing is written',
    objects: [...running, acceptedAgo(900), exported(NEW, OWNED)],
    verdict: 'blocked NodesDiffer',
    says: [
      'the topology exporter its settings (policy restricted, scope pod)',
      'the nodes of pool cnf run other settings (policy single-numa-node, scope container)',
    ],
  },
  {
    name: "running: the operator's values are written even while the nodes differ",
    objects: [...running, acceptedAgo(900), exported(OLD, OWNED)],
    ...repairs(NEW),
    verdict: 'blocked NodesDiffer',
  },
  {
    name: 'running: a drop-in that overrides the KubeletConfig is named',
    objects: [
      ...running,
      machineConfig('old', [kubeletConf(RESTRICTED), dropIn('a.conf', 'topologyManagerScope: container')]),
      acceptedAgo(900),
      exported(NEW),
    ],
    verdict: 'blocked NodesDiffer',
    says: ['kubelet.conf.d/a.conf'],
  },
  {
    name: 'running: a pool that is rolling the change out is never late',
    objects: [...base, pool('cnf', 'old', { to: 'new' }), acceptedAgo(86_400), exported(NEW, OWNED)],
    verdict: 'unchanged InSync',
    later: 'unchanged InSync',
  },
  {
    name: 'running: a missing rendered config stops no write',
    objects: [...base, pool('cnf', 'gone'), acceptedAgo(900)],
    ...creates(NEW),
  },
  {
    name: 'running: without the rendered config, the nodes are not said to be in step',
    objects: [...base, pool('cnf', 'gone'), acceptedAgo(900), exported(NEW)],
    verdict: 'unchanged NodesNotChecked',
  },
  {
    name: 'running: several KubeletConfigs that agree are as good as one',
    objects: [...running, kubeletConfig('a', 'cnf', RESTRICTED), kubeletConfig('b', 'cnf', RESTRICTED)],
    ...creates(NEW),
  },
  {
    name: 'running: inherited values get a ConfigMap',
    objects: [...running, kubeletConfig('k', 'worker', RESTRICTED)],
    ...creates(OLD),
  },
  {
    name: 'running: a ConfigMap that is marked as managed is emptied when the nodes have no settings',
    objects: [...base, pool('cnf', 'plain'), exported(OLD, MARK)],
    ...repairs('kubelet: {}\n'),
  },
  {
    name: 'running: a ConfigMap that is not marked as managed is only reported',
    objects: [...running, exported(NEW)],
    verdict: 'unchanged NotManaged',
  },
  {
    name: 'running: no settings need no ConfigMap',
    objects: [...base, pool('cnf', 'plain')],
    verdict: 'unchanged NothingToExport',
  },
  {
    name: 'running: a ConfigMap whose owner is gone follows the nodes, and is marked as managed',
    objects: [...running, exported(NEW, OWNED)],
    ...takesOver(OLD),
  },
  {
    name: 'running: a correct ConfigMap whose owner is gone is taken over before the garbage collector deletes it',
    objects: [...running, exported(OLD, OWNED)],
    ...takesOver(),
  },
  {
    name: 'running: an owner that was deleted and created again counts as gone',
    objects: [
      ...running,
      merge(kubeletConfig('k', 'cnf', SINGLE_NODE), { metadata: { uid: 'u2' } }),
      exported(NEW, OWNED),
    ],
    ...takesOver(OLD),
  },
  {
    name: 'running: a deleted owner that only waits for the garbage collector counts as gone',
    objects: [
      ...running,
      merge(acceptedAgo(0), { metadata: { deletionTimestamp: NOW, finalizers: ['foregroundDeletion'] } }),
      exported(NEW, OWNED),
    ],
    ...takesOver(OLD),
  },
  {
    name: 'running: a deleted owner that the operator still uses is waited for',
    objects: [
      ...running,
      merge(acceptedAgo(0), { metadata: { deletionTimestamp: NOW, finalizers: ['x'] } }),
      exported(NEW, OWNED),
    ],
    verdict: 'waiting OwnerGone',
    later: 'blocked DeletionStuck',
  },

  {
    name: 'layout: release 4.17 gets the flat layout',
    objects: [...paused, numaOperator(groups, numaStatus('4.17', ['cnf'])), exported(OLD)],
    ...repairs(FLAT),
  },
  {
    name: 'layout: an old operator that is stuck on the paused pool gets the flat layout',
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
    name: 'layout: without a status, the ConfigMap keeps its layout',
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
    name: `a node group's selector with ${operator} ${selects ? 'selects' : 'does not select'} the pool`,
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
    name: 'HyperShift: without a source, nothing is written',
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
    name: 'every pool of an ignored resource is left alone',
    objects: [...running, merge(numaOperator(groups), IGNORE)],
    verdict: 'unchanged Ignored',
  },
  ...[
    ['missing', [], 'blocked HeldAndIgnored'],
    ['wrong', [exported(NEW)], 'blocked HeldAndIgnored'],
    ['missing, as is its rendered config', [pool('cnf', 'gone', { paused: true })], 'blocked HeldAndIgnored'],
    ['right', [exported(OLD)], 'unchanged Ignored'],
    [
      'wrong on a release without policies',
      [exported(NEW), renderedConfig('new', [], {}, '4.16.3')],
      'unchanged Ignored',
    ],
  ].map(([state, objects, verdict]) => ({
    name: `a paused pool of an ignored resource, whose ConfigMap is ${state}, ends as ${verdict}`,
    objects: [...paused, merge(numaOperator(groups), IGNORE), ...objects],
    verdict,
  })),
  {
    name: 'a mistyped ignore on the resource stops every pool',
    objects: [
      ...running,
      merge(numaOperator(groups), { metadata: { annotations: { 'poolwarden.dev/ignore': 'yes' } } }),
    ],
    verdict: 'blocked BadAnnotation',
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
