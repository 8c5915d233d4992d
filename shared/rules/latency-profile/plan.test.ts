import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import {
  condition,
  file,
  kubeletConf,
  kubeletConfig,
  machineConfig,
  PASSING,
  pool,
  poolNode,
} from '../../../sandbox/objects/machine-config.ts';
import {
  generatedConfig,
  nodeConfig,
  OPERANDS,
  operandOperator,
  operandSettings,
  PROFILES,
  revision,
} from '../../../sandbox/stand-ins/latency-operators.ts';
import { engineBench } from '../../../test/support/engine-bench.ts';
import { merge } from '../../../test/support/memory.ts';
import { ruleTable, secondsAgo } from '../../../test/support/table.ts';
import { latencyProfile } from './index.ts';

// The operator generates MachineConfigs with kubelet settings, and these tests call each by the number that starts its
// name. The 97 and the 98 follow the latency profile. There is one 99 for each KubeletConfig, which is its owner.
// The last by name wins. A 99 is stale when it still has the frequency of an earlier profile.

const [DEFAULT, MEDIUM, LOW] = PROFILES.map(({ name }) => name);
const [manager, apiServer] = OPERANDS;
const N97 = '97-worker-generated-kubelet';
const N98 = '98-worker-generated-kubelet';
const A = '99-worker-generated-kubelet';
const B = '99-worker-generated-kubelet-1';
const PATH = '/etc/kubernetes/kubelet.conf';

const config = (name, frequency, owner?) =>
  generatedConfig(name, { nodeStatusUpdateFrequency: frequency }, owner && { name: owner });
const accepted = (name, payload = {}, type = 'Success') => ({
  ...kubeletConfig(name, 'worker', payload),
  status: { observedGeneration: 1, conditions: [condition(type, true, { message: 'why' })] },
});
const cluster = (base, of99s) => [
  pool('worker', 'rendered'),
  machineConfig('rendered', [kubeletConf({ nodeStatusUpdateFrequency: of99s })]),
  config('01-worker-kubelet', '10s'),
  config(N97, base),
  config(N98, base),
  accepted('a'),
  accepted('b'),
  config(A, of99s, 'a'),
  config(B, of99s, 'b'),
];
const rendered = (name, frequency, ...files) =>
  machineConfig(name, [kubeletConf({ nodeStatusUpdateFrequency: frequency }), ...files]);
const dropIn = (frequency) => file('/etc/openshift/kubelet.conf.d/a.conf', `nodeStatusUpdateFrequency: ${frequency}`);
const ofProfile = (object) =>
  merge(object, { metadata: { ownerReferences: [{ kind: 'PerformanceProfile', name: 'p' }] } });
const without = (objects, ...names) => objects.filter(({ metadata }) => !names.includes(metadata.name));
const allowed = (profile) => nodeConfig(profile, { 'poolwarden.dev/allow-rollout': profile ?? DEFAULT });
const record = (target, step) => JSON.stringify({ target, step });
const heading = (profile, target, last?) =>
  nodeConfig(profile, {
    'poolwarden.dev/target-latency-profile': target,
    ...(last && { 'poolwarden.dev/latency-step': last }),
  });
const operator = (operand, position, status = {}) =>
  operandOperator(operand, {
    spec: { observedConfig: operandSettings(operand, PROFILES[position]) },
    status: { latestAvailableRevision: 2, nodeStatuses: [{ currentRevision: 2 }], ...status },
  });
const setAgo = (seconds) =>
  merge(allowed(MEDIUM), {
    metadata: {
      managedFields: [{ time: secondsAgo(seconds), fieldsV1: { 'f:spec': { 'f:workerLatencyProfile': {} } } }],
    },
  });
const withFiles = (name, owner, ...files) =>
  merge(config(name, '', owner), { spec: { config: { storage: { files } } } });

const sets = (name, value, index = 0) => [
  `patch MachineConfig ${name}`,
  [{ op: 'replace', path: `/spec/config/storage/files/${index}/contents/source`, value }],
];
const fixes = (frequency, names = [A, B]) =>
  names.map((name) => sets(name, kubeletConf({ nodeStatusUpdateFrequency: frequency }).contents.source));
const repairs = (frequency, names?) => ({ verdict: 'planned FrequencyStale', writes: fixes(frequency, names) });
const steps = (target, step) => ({
  verdict: 'planned ProfileStepped',
  writes: [
    [
      'patch Node cluster',
      {
        metadata: { annotations: { 'poolwarden.dev/latency-step': record(target, step) } },
        spec: { workerLatencyProfile: step },
      },
    ],
  ],
});

const stale = [...cluster('20s', '10s'), allowed(MEDIUM)];
const settled = [...cluster('20s', '20s'), nodeConfig(MEDIUM)];
const withInfra = (frequency) => [
  ...settled,
  pool('infra', 'x'),
  config('97-infra-generated-kubelet', '10s'),
  rendered('x', frequency),
];
const halfWay = [
  ...cluster('20s', '20s'),
  operator(manager, 1),
  operator(apiServer, 1),
  heading(MEDIUM, LOW, record(LOW, MEDIUM)),
];
const json = (frequency) =>
  `{\n  "kind": "KubeletConfiguration",\n  "note": "é+",\n  "nodeStatusUpdateFrequency": "${frequency}"\n}\n`;
const percent = (frequency) => `data:text/plain,${encodeURI(json(frequency)).replaceAll(':', '%3a')}`;

ruleTable(latencyProfile, 'cluster', [
  { name: 'with consent, stale 99s are repaired, the winner last', objects: stale, ...repairs('20s') },
  {
    name: "with no profile, the 99s get the template's value, and the consent must say Default",
    objects: [...cluster('10s', '20s'), allowed()],
    ...repairs('10s'),
  },
  {
    name: 'without consent, the cost and the command are named',
    objects: [...stale, nodeConfig(MEDIUM), poolNode('w0', ['worker'], 'rendered'), pool('infra', 'x', { nodes: 3 })],
    verdict: 'blocked NeedsConsent',
    says: [
      `${A} (10s), ${B} (10s)`,
      '1 node of pool worker (w0), 3 nodes of pool infra',
      `oc annotate nodes.config/cluster poolwarden.dev/allow-rollout=${MEDIUM}`,
    ],
  },
  {
    name: 'consent for another profile does not count',
    objects: [...stale, nodeConfig(MEDIUM, { 'poolwarden.dev/allow-rollout': DEFAULT })],
    verdict: 'blocked NeedsConsent',
  },
  {
    name: 'a settled cluster needs no consent',
    objects: [...cluster('20s', '20s'), nodeConfig(MEDIUM)],
    verdict: 'unchanged ProfileApplied',
  },
  {
    name: 'a kubelet.conf in JSON is found by its path, and keeps every other byte',
    objects: [...stale, withFiles(B, 'b', file('/etc/other', 'x'), file(PATH, json('10s')))],
    verdict: 'planned FrequencyStale',
    writes: [...fixes('20s', [A]), sets(B, file(PATH, json('20s')).contents.source, 1)],
  },
  {
    name: 'a percent-encoded kubelet.conf keeps every other byte, whatever it escapes',
    objects: [
      ...stale,
      config(A, '20s', 'a'),
      withFiles(B, 'b', { path: PATH, contents: { source: percent('1m0s') } }),
    ],
    verdict: 'planned FrequencyStale',
    writes: [sets(B, percent('20s'))],
  },
  ...Object.entries({
    gzip: {
      path: PATH,
      contents: {
        compression: 'gzip',
        source: `data:text/plain;charset=utf-8;base64,${gzipSync(json('10s')).toString('base64')}`,
      },
    },
    "the template's encoding": { path: PATH, contents: { source: 'data:,nodeStatusUpdateFrequency%3A%2010s' } },
    'the key twice': file(PATH, '# nodeStatusUpdateFrequency: 5s\nnodeStatusUpdateFrequency: 10s\n'),
    'the key only further down': file(PATH, '{"a": {"nodeStatusUpdateFrequency": "10s"}}'),
    'a byte-order mark': file(PATH, '\ufeffnodeStatusUpdateFrequency: 10s\n'),
  }).map(([what, entry]) => ({
    name: `a 99 with ${what} is not edited`,
    objects: [...stale, withFiles(B, 'b', entry)],
    verdict: 'blocked UnknownEncoding',
  })),

  {
    name: "a KubeletConfig's own frequency wins, but zero counts as not set",
    objects: [
      ...stale,
      accepted('a', { nodeStatusUpdateFrequency: '10s' }),
      accepted('b', { nodeStatusUpdateFrequency: '0s' }),
    ],
    ...repairs('20s', [B]),
  },
  {
    name: "a KubeletConfig's own frequency is reported",
    objects: [
      ...cluster('20s', '20s'),
      nodeConfig(MEDIUM),
      accepted('b', { nodeStatusUpdateFrequency: '15s' }),
      config(B, '15s', 'b'),
      rendered('rendered', '15s'),
    ],
    verdict: 'unchanged OwnFrequency',
    says: ['do not follow the profile, because nodeStatusUpdateFrequency 15s is set in KubeletConfig b.'],
  },
  {
    name: "a drop-in's own frequency is reported",
    objects: [...settled, rendered('rendered', '20s', dropIn('10s'))],
    verdict: 'unchanged OwnFrequency',
    says: ['10s is set in the kubelet drop-in file /etc/openshift/kubelet.conf.d/a.conf'],
  },
  {
    name: 'a custom pool that misses the profile is reported',
    objects: withInfra('10s'),
    verdict: 'unchanged CustomPoolMissesProfile',
    says: ['Pool infra has nodeStatusUpdateFrequency 10s', 'give it a KubeletConfig'],
  },
  {
    name: 'if a PerformanceProfile tunes a pool that misses the profile, the cure is its annotation',
    objects: [...withInfra('10s'), ofProfile(kubeletConfig('performance-p', 'infra', {}))],
    verdict: 'unchanged CustomPoolMissesProfile',
    says: ['the annotation kubeletconfig.experimental of PerformanceProfile p, which owns KubeletConfig performance-p'],
    never: ['give it a KubeletConfig'],
  },
  {
    name: 'a custom pool that runs the frequency misses nothing, whatever its 97 has',
    objects: withInfra('20s'),
    verdict: 'unchanged ProfileApplied',
  },
  {
    name: "right generated configs are no proof: the administrator's own MachineConfig may win",
    objects: [...settled, rendered('rendered', '10s')],
    verdict: 'waiting RenderPending',
    says: ['is 10s and not 20s'],
    later: 'blocked ProfileMasked',
  },
  {
    name: 'a cluster that uses no profile may have a kubelet.conf of its own, and nobody is paged',
    objects: [...cluster('10s', '10s'), nodeConfig(), rendered('rendered', '5s')],
    verdict: 'unchanged OwnFrequency',
    later: 'unchanged OwnFrequency',
  },
  {
    name: "a PerformanceProfile's KubeletConfig whose last edit failed is still the place for the cure",
    objects: [
      ...withInfra('10s'),
      merge(ofProfile(kubeletConfig('performance-p', 'infra', {})), {
        metadata: { finalizers: ['99-infra-generated-kubelet'] },
        status: { conditions: [condition('Failure', true)] },
      }),
    ],
    verdict: 'unchanged CustomPoolMissesProfile',
    says: ['kubeletconfig.experimental'],
  },
  {
    name: 'the profile is not applied while one worker is behind, and that wait is never late',
    objects: [
      ...settled,
      rendered('before', '10s'),
      poolNode('w0', ['worker'], 'rendered'),
      poolNode('w1', ['worker'], 'before'),
    ],
    verdict: 'waiting PoolRolling',
    later: 'waiting PoolRolling',
  },
  {
    name: 'the profile is not called applied without a rendered config to show it',
    objects: without(settled, 'rendered'),
    verdict: 'unchanged NodesNotChecked',
  },
  {
    name: 'a stale 97 is waited for',
    objects: [...cluster('10s', '10s'), setAgo(899)],
    verdict: 'waiting GeneratedConfigPending',
    says: [N97],
    later: 'blocked GeneratedConfigOverdue',
  },
  {
    name: 'a 97 that has been stale for 15 minutes blocks',
    objects: [...cluster('10s', '10s'), setAgo(900)],
    verdict: 'blocked GeneratedConfigOverdue',
    says: ['machine-config-controller'],
  },
  {
    name: 'a stale 98 loses to the 99s, and is not waited for',
    objects: [...stale, config(N98, '10s')],
    ...repairs('20s'),
  },
  {
    name: 'with no 99, the nodes use the 98, so a stale 98 is waited for',
    objects: [...without(stale, 'a', 'b', A, B), config(N98, '10s')],
    verdict: 'waiting GeneratedConfigPending',
    says: [N98],
    later: 'blocked GeneratedConfigOverdue',
  },
  ...[
    [N97, `${N97} is missing`],
    [B, 'which KubeletConfig b should produce, does not exist yet'],
  ].map(([name, words]) => ({
    name: `a missing ${name} is waited for`,
    objects: without(stale, name),
    verdict: 'waiting GeneratedConfigPending',
    says: [words],
    later: 'blocked GeneratedConfigOverdue',
  })),
  {
    name: 'a missing 98 is not waited for',
    objects: without(stale, N98),
    ...repairs('20s'),
  },
  {
    name: 'a failed KubeletConfig that owns a 99 blocks the repair',
    objects: [...stale, accepted('a', {}, 'Failure')],
    verdict: 'blocked KubeletConfigFailed',
    says: ['a has failed (why)'],
  },
  {
    name: 'a failed KubeletConfig that owns no 99 does not block the repair',
    objects: [...stale, accepted('c', {}, 'Failure')],
    ...repairs('20s'),
  },
  {
    name: 'an owner whose write the operator tries again is waited for',
    objects: [
      ...stale,
      merge(accepted('a'), { status: { conditions: [condition('Failure', true, { message: PASSING.failedWrite })] } }),
    ],
    verdict: 'waiting KubeletConfigPending',
    later: 'blocked KubeletConfigOverdue',
  },
  {
    name: 'an edited owner is waited for',
    objects: [...stale, merge(accepted('b'), { metadata: { generation: 2 } })],
    verdict: 'waiting KubeletConfigPending',
    later: 'blocked KubeletConfigOverdue',
  },
  {
    name: 'a 99 with no owner is not written',
    objects: without(stale, 'b'),
    verdict: 'waiting KubeletConfigPending',
    later: 'blocked KubeletConfigOverdue',
  },
  {
    name: 'an upgrade is waited for',
    objects: [
      ...stale,
      merge(config('01-worker-kubelet', '10s'), {
        metadata: { annotations: { 'machineconfiguration.openshift.io/generated-by-controller-version': 'next' } },
      }),
    ],
    verdict: 'waiting UpgradeUnderWay',
    later: 'waiting UpgradeUnderWay',
  },
  {
    name: 'a 97 that is behind during an upgrade is never late',
    objects: [
      ...cluster('10s', '10s'),
      setAgo(86_400),
      merge(config(N97, '10s'), {
        metadata: { annotations: { 'machineconfiguration.openshift.io/generated-by-controller-version': 'old' } },
      }),
    ],
    verdict: 'waiting UpgradeUnderWay',
    later: 'waiting UpgradeUnderWay',
  },
  {
    name: 'the kubelets do not slow down before the control plane',
    objects: [...stale, operator(manager, 0)],
    verdict: 'waiting ControlPlaneRolling',
    later: 'blocked ControlPlaneOverdue',
  },
  {
    name: 'a control plane that is still rolling out an earlier change is never late',
    objects: [...stale, operator(manager, 0, { latestAvailableRevision: 3 })],
    verdict: 'waiting ControlPlaneRolling',
    later: 'waiting ControlPlaneRolling',
  },
  {
    name: 'the kubelets may speed up before the control plane does',
    objects: [...cluster('20s', '1m0s'), allowed(MEDIUM), operator(manager, 2)],
    ...repairs('20s'),
  },
  {
    name: 'a jump to Low is prohibited',
    objects: [...cluster('10s', '10s'), allowed(LOW)],
    verdict: 'blocked ActionProhibited',
  },
  {
    name: 'a jump from Low to no profile is prohibited',
    objects: [...cluster('1m0s', '1m0s'), allowed()],
    verdict: 'blocked ActionProhibited',
  },
  {
    name: 'a node config with another name than cluster is prohibited',
    key: 'other',
    objects: [...stale, merge(allowed(MEDIUM), { metadata: { name: 'other' } })],
    verdict: 'blocked ActionProhibited',
  },
  {
    name: 'without a worker pool the rule does not apply',
    objects: [allowed(MEDIUM)],
    verdict: 'unchanged NotApplicable',
  },

  {
    name: 'a far target is approached through Medium',
    objects: [...cluster('10s', '10s'), heading(undefined, LOW)],
    ...steps(LOW, MEDIUM),
  },
  {
    name: 'the way from Low back to Default leads through Medium',
    objects: [...cluster('1m0s', '1m0s'), heading(LOW, DEFAULT, record(LOW, LOW))],
    ...steps(DEFAULT, MEDIUM),
  },
  {
    name: 'the target is consent for the 99s',
    objects: [...cluster('20s', '10s'), heading(MEDIUM, LOW, record(LOW, MEDIUM))],
    ...repairs('20s'),
  },
  {
    name: 'the second step follows a full rollout',
    objects: [...halfWay, revision(manager, 2, PROFILES[1])],
    ...steps(LOW, LOW),
  },
  ...[
    ['the pool is paused', pool('worker', 'rendered', { paused: true }), 'PoolRolling', 'is paused'],
    [
      'the pool is degraded',
      merge(pool('worker', 'rendered'), {
        status: { conditions: [condition('Updated', true), condition('Degraded', true)] },
      }),
      'PoolRolling',
      'is degraded',
    ],
    ['the pool is updating', pool('worker', 'rendered', { to: 'next' }), 'PoolRolling', 'is updating'],
    [
      'a node is not ready',
      merge(pool('worker', 'rendered'), { status: { readyMachineCount: 1 } }),
      'PoolRolling',
      'is updating',
    ],
    [
      "the pool's status is behind",
      merge(pool('worker', 'rendered'), { metadata: { generation: 2 } }),
      'PoolRolling',
      'is updating',
    ],
    [
      'the pool looks done but runs the old value',
      machineConfig('rendered', [kubeletConf({ nodeStatusUpdateFrequency: '10s' })]),
      'RenderPending',
      'is 10s and not 20s',
      'ProfileMasked',
    ],
    [
      'the API server has the old values',
      operator(apiServer, 0),
      'ControlPlaneRolling',
      'The KubeAPIServer named cluster does not have the values',
      'ControlPlaneOverdue',
    ],
    [
      'a revision is rolling',
      operator(manager, 1, { latestAvailableRevision: 3 }),
      'ControlPlaneRolling',
      'revision 3',
    ],
    [
      'the new revision does not exist yet',
      revision(manager, 2, PROFILES[0]),
      'ControlPlaneRolling',
      'config-2',
      'ControlPlaneOverdue',
    ],
    [
      'an operator is progressing',
      operator(manager, 1, { conditions: [condition('WorkerLatencyProfileComplete', false)] }),
      'ControlPlaneRolling',
      'progressing',
    ],
    [
      'an operator is degraded',
      operator(manager, 1, { conditions: [condition('NodeInstallerDegraded', true)] }),
      'ControlPlaneRolling',
      'NodeInstallerDegraded',
    ],
    [
      'a KubeletConfig is new',
      kubeletConfig('c', 'worker', {}),
      'KubeletConfigPending',
      'KubeletConfig c',
      'KubeletConfigOverdue',
    ],
  ].map(([what, object, reason, words, overdue]) => ({
    name: `no step is taken while ${what}`,
    objects: [...halfWay, object],
    verdict: `waiting ${reason}`,
    says: [words],
    later: overdue ? `blocked ${overdue}` : `waiting ${reason}`,
  })),
  {
    name: "the winner's own frequency is what the workers must run",
    objects: [
      ...halfWay,
      accepted('b', { nodeStatusUpdateFrequency: '15s' }),
      machineConfig('rendered', [kubeletConf({ nodeStatusUpdateFrequency: '15s' })]),
    ],
    ...steps(LOW, LOW),
  },
  {
    name: 'no step is taken that would make workers with a frequency of their own NotReady',
    objects: [...halfWay, accepted('b', { nodeStatusUpdateFrequency: '1m' }), heading(MEDIUM, DEFAULT)],
    verdict: 'blocked OwnFrequencyTooSlow',
  },
  {
    name: 'an undone step is not repeated, and gives no consent',
    objects: [...cluster('10s', '20s'), heading(DEFAULT, LOW, record(LOW, MEDIUM))],
    verdict: 'blocked StepUndone',
  },
  {
    name: 'a step record that cannot be read counts as an undone step',
    objects: [...cluster('10s', '10s'), heading(DEFAULT, LOW, '{')],
    verdict: 'blocked StepUndone',
  },
  {
    name: 'a new target starts afresh',
    objects: [...cluster('10s', '10s'), heading(DEFAULT, MEDIUM, record(LOW, MEDIUM))],
    ...steps(MEDIUM, MEDIUM),
  },
  {
    name: 'the step record of an abandoned target is removed',
    objects: [...cluster('10s', '10s'), nodeConfig(DEFAULT, { 'poolwarden.dev/latency-step': record(LOW, MEDIUM) })],
    verdict: 'planned StepRecordObsolete',
    writes: [['patch Node cluster', { metadata: { annotations: { 'poolwarden.dev/latency-step': null } } }]],
  },
  {
    name: 'at the target, both annotations stay',
    objects: [...cluster('1m0s', '1m0s'), heading(LOW, LOW, record(LOW, LOW))],
    verdict: 'unchanged ProfileApplied',
  },
  {
    name: 'the message for an unknown target lists the three profiles',
    objects: [...stale, heading(MEDIUM, 'Low')],
    verdict: 'blocked UnknownProfile',
    says: [DEFAULT, MEDIUM, LOW],
  },
  {
    name: 'a pool that would lose the KubeletConfig blocks the step',
    objects: [...halfWay, pool('infra', 'x')],
    verdict: 'blocked InheritingPool',
    says: ['infra'],
  },
  {
    name: 'the cure for an inheriting pool keeps the tuning of a PerformanceProfile',
    objects: [...halfWay, pool('infra', 'x'), ofProfile(accepted('b'))],
    verdict: 'blocked InheritingPool',
    says: ['owned by PerformanceProfile p', 'kubeletconfig.experimental'],
  },
  {
    name: 'a pool with its own KubeletConfig does not block the step',
    objects: [...halfWay, pool('infra', 'x'), kubeletConfig('own', 'infra', {})],
    ...steps(LOW, LOW),
  },
  {
    name: 'a drop-in that would make the workers NotReady blocks the step',
    objects: [...halfWay, rendered('rendered', '20s', dropIn('1m')), heading(MEDIUM, DEFAULT)],
    verdict: 'blocked OwnFrequencyTooSlow',
    says: ['kubelet.conf.d/a.conf'],
  },
  {
    name: 'a pool with its own 97 does not block the step',
    objects: [...halfWay, pool('infra', 'x'), config('97-infra-generated-kubelet', '10s')],
    ...steps(LOW, LOW),
  },
  {
    name: 'a target that is changed to the present profile is recorded, so that it is no consent for a later edit',
    objects: [...halfWay, heading(MEDIUM, MEDIUM, record(LOW, MEDIUM))],
    verdict: 'planned StepRecordObsolete',
    writes: [
      ['patch Node cluster', { metadata: { annotations: { 'poolwarden.dev/latency-step': record(MEDIUM, MEDIUM) } } }],
    ],
  },
  {
    name: 'once the target is reached, a later pause of the pool causes no wait',
    objects: [
      ...cluster('1m0s', '1m0s'),
      pool('worker', 'rendered', { paused: true }),
      heading(LOW, LOW, record(LOW, LOW)),
    ],
    verdict: 'unchanged ProfileApplied',
  },
  {
    name: 'two quick edits that the control plane took for a jump are prohibited',
    objects: [
      ...cluster('1m0s', '10s'),
      allowed(LOW),
      operator(manager, 0, {
        conditions: [condition('WorkerLatencyProfileComplete', false, { reason: 'ProfileUpdateProhibited' })],
      }),
    ],
    verdict: 'blocked ActionProhibited',
  },
  {
    name: 'a failed KubeletConfig is reported though the 99s are right',
    objects: [...cluster('20s', '20s'), nodeConfig(MEDIUM), accepted('c', {}, 'Failure')],
    verdict: 'unchanged RenderingStopped',
  },
  {
    name: 'an old version on a 99 that we leave alone is no upgrade',
    objects: [
      ...stale,
      accepted('a', { nodeStatusUpdateFrequency: '10s' }, 'Failure'),
      merge(config(A, '10s', 'a'), {
        metadata: { annotations: { 'machineconfiguration.openshift.io/generated-by-controller-version': 'old' } },
      }),
    ],
    ...repairs('20s', [B]),
  },
]);

test.each([
  ['the last MachineConfig is stale', [], 'the repair drains and reboots 9 nodes of pool worker, '],
  ['only earlier ones are', [config(`${A}-9`, '1m0s', 'k9')], 'the repair should reboot no node'],
])('with many long names, an Event still has room for the command that gives consent: %s', async (_, more, cost) => {
  const nine = Array.from({ length: 9 }, (_, n) => n + 1);
  const { engine } = engineBench(latencyProfile, [
    ...cluster('1m0s', '20s'),
    nodeConfig(LOW),
    ...nine.flatMap((n) => [
      ...(n > 1 ? [accepted(`k${n}`), config(`${A}-${n}`, '20s', `k${n}`)] : []),
      poolNode(`${'w'.repeat(100)}${n}`, ['worker'], 'rendered'),
      pool(`${'p'.repeat(62)}${n}`, 'x'),
    ]),
    ...more,
  ]);
  const [{ message }] = (await engine.runByHand({ name: 'cluster' })).results;
  expect(message).toContain(cost);
  expect(message.slice(0, 1000)).toContain(`poolwarden.dev/allow-rollout=${LOW} --overwrite`);
});

test.each([
  ['the 97', config(N97, '10s'), config(N97, '20s')],
  ["the control plane's config", operator(manager, 0), operator(manager, 1)],
])('after one event, the 99s are repaired within half a second of %s', async (_, early, late) => {
  const { engine, cluster, clock } = engineBench(latencyProfile, [...stale, config(N98, '10s'), early]);
  await engine.runByHand({ name: 'cluster' });
  await clock.advance(20_001);
  expect(cluster.received).toEqual([]);
  cluster.put(late);
  await clock.advance(500);
  expect(cluster.received.map(({ name }) => name)).toEqual([A, B]);
});
