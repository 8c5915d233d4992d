import { describe, expect, test } from 'vitest';
import { MCO } from '../../sandbox/objects/core.ts';
import { renderedConfig } from '../../sandbox/objects/layering.ts';
import { cordoned, file, kubeletConf, kubeletConfig, pool, poolNode } from '../../sandbox/objects/machine-config.ts';
import { FileReader } from '../../shared/cluster/file-reader.ts';
import { clusterOf, merge } from '../../test/support/memory.ts';
import {
  accepted,
  doneNode,
  node,
  rollingPool,
  settledPool,
  source,
  sourceList,
  updatingNode,
} from '../../test/support/rolling-pool.ts';
import { notesOf } from './notes.ts';
import { lookAtFiles } from './read-pools.ts';

const outlookOf = async (objects, question = {}) => (await lookAtFiles(clusterOf(objects), question)()).pools[0];
const nodes = (count) => Array.from({ length: count }, (_, n) => node(`w-${n}`));
const atOnce = (maxUnavailable) => ({ spec: { maxUnavailable } });
const placed = (name, zone, day) =>
  node(
    name,
    {},
    {
      metadata: {
        creationTimestamp: `2026-01-0${day}T00:00:00Z`,
        labels: zone ? { 'topology.kubernetes.io/zone': zone } : {},
      },
    },
  );

describe('the order of the nodes', () => {
  test.each([
    [
      'nodes go by zone, with no zone last, and then oldest first',
      [placed('none', '', 1), placed('b', 'z-b', 1), placed('a-new', 'z', 3), placed('a-old', 'z', 2)],
      {},
      [['a-old'], ['a-new'], ['b'], ['none']],
    ],
    ['a percentage in maxUnavailable rounds down', nodes(5), atOnce('50%'), [['w-0', 'w-1'], ['w-2', 'w-3'], ['w-4']]],
    ['a maxUnavailable that rounds to 0 counts as 1', nodes(2), atOnce('10%'), [['w-0'], ['w-1']]],
    [
      'an updating node comes first, and a finished one not at all',
      [node('a'), node('b'), doneNode('c'), updatingNode('d')],
      atOnce(2),
      [['d', 'a'], ['b']],
    ],
    [
      'a cordoned node counts against maxUnavailable, and is in no batch',
      [cordoned(node('a')), node('b'), node('c')],
      atOnce(2),
      [['b'], ['c']],
    ],
    ['there is no batch when cordoned nodes use all of maxUnavailable', [cordoned(node('a')), node('b')], {}, []],
  ])('%s', async (_, given, patch, batches) => {
    expect((await outlookOf(rollingPool(given, patch))).batches).toEqual(batches);
  });

  test("in master, the node with the operator's pod goes last", async () => {
    const pod = {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: {
        name: 'p',
        namespace: 'openshift-machine-config-operator',
        labels: { 'k8s-app': 'machine-config-operator' },
      },
      spec: { nodeName: 'm-0' },
    };
    const masters = ['m-0', 'm-1', 'm-2'].map((name) => poolNode(name, ['master'], 'a'));
    const { batches } = await outlookOf([...rollingPool(masters), pool('master', 'a', { to: 'b' }), pod]);
    expect(batches).toEqual([['m-1'], ['m-2'], ['m-0']]);
  });

  test('a duration needs the minutes of a node, and a rollout that will end', async () => {
    const minutes = async (given, question) => (await outlookOf(rollingPool(given, atOnce(2)), question)).minutes;
    expect(await minutes(nodes(5), { minutesPerNode: 10 })).toBe(30);
    expect(await minutes(nodes(5), {})).toBeNull();
    expect(await minutes([cordoned(node('x')), ...nodes(4)], { minutesPerNode: 10 })).toBeNull();
  });
});

test.each([
  ['updated', settledPool(nodes(2))],
  ['updated', settledPool(nodes(2), { spec: { paused: true } })],
  ['updating', rollingPool(nodes(2))],
  ['paused', rollingPool([cordoned(node('x')), ...nodes(1)], { spec: { paused: true } })],
  ['stalled', rollingPool([cordoned(node('x')), ...nodes(1)])],
  ['updating', settledPool([node('x', { state: 'Working' })])],
  ['unknown', settledPool([node('x', { currentConfig: '', desiredConfig: '', state: '' })])],
  ['stalled', [...rollingPool(nodes(1)), renderedConfig('b', [], { fips: true })]],
  ['unknown', [...settledPool(nodes(2)), source('50-not-rendered')]],
])('the state is %s, and only an updated pool has no forecast (case %#)', async (state, objects) => {
  const outlook = await outlookOf(objects);
  expect([outlook.state, outlook.forecast === null]).toEqual([state, state === 'updated']);
});

describe('from files', () => {
  function fromFiles(objects, adjust = () => {}) {
    const files = new FileReader();
    for (const object of objects) files.add({ origin: 'a dump', object: merge(object, { metadata: { uid: 'u' } }) });
    adjust(files);
    return lookAtFiles(files, {})().then(({ pools }) => pools[0]);
  }

  test('a lack of KubeletConfigs is a warning, and leaves the state alone', async () => {
    const { state, warnings } = await fromFiles(settledPool(nodes(2)));
    expect([state, warnings.map(({ kind }) => kind)]).toEqual(['updated', ['KubeletConfig', 'ContainerRuntimeConfig']]);
  });

  test('a failed KubeletConfig counts although the file of another cannot be read', async () => {
    const failed = merge(accepted('k', {}), { status: { conditions: [{ type: 'Failure' }] } });
    expect((await fromFiles([...settledPool(nodes(1)), failed], (files) => files.noteGap(failed))).state).toBe(
      'stalled',
    );
  });

  test.each([
    ['an edited MachineConfig', source('10', [], { kernelArguments: ['x'] }), 'unknown'],
    ['an edited KubeletConfig', kubeletConfig('k', 'worker', { maxPods: 2 }), 'unknown'],
    ['a new KubeletConfig', kubeletConfig('new', 'worker', { maxPods: 1 }), 'unknown'],
    ['an unchanged MachineConfig', source('10'), 'updated'],
  ])('%s laid over a dump is not taken for rendered', async (_, object, state) => {
    const dump = [...settledPool(nodes(1), { spec: sourceList('10') }), source('10'), accepted('k', { maxPods: 1 })];
    expect((await fromFiles(dump, (files) => files.add({ origin: 'a manifest', object }))).state).toBe(state);
  });

  test('without the rendered configs, the order is known and the cost is not', async () => {
    const objects = rollingPool(nodes(2)).filter(({ kind }) => kind !== 'MachineConfig');
    expect(await fromFiles(objects)).toMatchObject({
      state: 'updating',
      batches: [['w-0'], ['w-1']],
      forecast: { reboot: null },
    });
  });

  test('a node that is left out may be the one that stalls the pool', async () => {
    expect(await fromFiles(rollingPool(nodes(2)).slice(0, -1))).toMatchObject({ state: 'unknown', batches: [] });
  });
});

describe('the cause of a change', () => {
  const chrony = (content, mode = 420) => ({ ...file('/etc/chrony.conf', content), mode });
  const args = (...kernelArguments) => ({ kernelArguments });
  const changesOf = async ({ from, to, before, after, others }) => {
    const [poolOnly, , , policies, oneNode] = rollingPool(nodes(1), {
      status: sourceList(...before),
      spec: sourceList(...after),
    });
    return (
      await outlookOf([
        poolOnly,
        policies,
        oneNode,
        renderedConfig('a', ...from),
        renderedConfig('b', ...to),
        ...others,
      ])
    ).changes;
  };

  test.each([
    {
      name: 'a new kernel argument comes from the config that has it',
      ...{ from: [[], args('a')], to: [[], args('a', 'b')], before: ['10'], after: ['10', '20'] },
      others: [source('10', [], args('a')), source('20', [], args('b'))],
      sources: ['20'],
    },
    {
      name: 'a file comes from the last config that sets it, and its mode from another',
      ...{ from: [[chrony('a')]], to: [[chrony('c', 384)]], before: ['10'], after: ['10', '20', '30'] },
      others: [
        source('10', [chrony('a')]),
        source('20', [chrony('b', 384)]),
        source('30', [{ ...chrony('c'), mode: undefined }]),
      ],
      sources: ['20', '30'],
    },
    {
      name: 'a config that was deleted may have hidden the one that now wins',
      ...{ from: [[chrony('b')]], to: [[chrony('a')]], before: ['10', '20'], after: ['10'] },
      others: [source('10', [chrony('a')])],
      sources: ['10', '20'],
      note: 'Either the deleted MachineConfig 20 used to override MachineConfig 10',
    },
    {
      name: 'a deletion cannot have added a value',
      ...{ from: [[]], to: [[], args('a')], before: ['10', '20'], after: ['10'] },
      others: [source('10', [], args('a'))],
      sources: ['10'],
    },
    {
      name: 'a repeated kernel argument comes from the new config',
      ...{ from: [[], args('a')], to: [[], args('a', 'a')], before: ['20'], after: ['10', '20'] },
      others: [source('10', [], args('a')), source('20', [], args('a'))],
      sources: ['10'],
    },
    {
      name: 'a new config that cannot be read is mentioned',
      ...{ from: [[chrony('a')]], to: [[chrony('b')]], before: ['10'], after: ['10', '99'] },
      others: [source('10', [chrony('b')])],
      sources: ['10'],
      note: 'the new MachineConfig 99',
    },
    {
      name: 'a config that the pool no longer selects can still be read',
      ...{ from: [[], args('a')], to: [[]], before: ['10', '20'], after: ['10'] },
      others: [
        source('10'),
        merge(source('20', [], args('a')), { metadata: { labels: { [`${MCO}/role`]: 'other' } } }),
      ],
      sources: ['20'],
      note: 'no longer selects MachineConfig 20',
    },
    {
      name: 'a config that has been edited again is named as such',
      ...{ from: [[chrony('a')]], to: [[chrony('b')]], before: ['10'], after: ['10'] },
      others: [source('10', [chrony('c')])],
      sources: ['10'],
      note: 'was edited after',
    },
    {
      name: 'what was edited out of a config has no source to name',
      ...{ from: [[], args('a')], to: [[]], before: ['10'], after: ['10'] },
      others: [source('10')],
      sources: [],
      note: 'was edited or renamed',
    },
  ])('$name', async ({ sources, note, ...given }) => {
    const [change, ...more] = await changesOf(given);
    expect([change.sources.map(({ name }) => name).sort(), more]).toEqual([sources, []]);
    expect(change.note).toEqual(note && expect.stringContaining(note));
  });

  test('kubelet settings have their values and the PerformanceProfile behind them, and a file has only its name', async () => {
    const old = kubeletConf({ maxPods: 250, podsPerCore: 1 });
    const tuned = kubeletConf({ maxPods: 500, podsPerCore: 1, cpuManagerPolicy: 'static' });
    const changes = await changesOf({
      ...{ from: [[old, chrony('a')]], to: [[tuned, chrony('hunter2')]], before: ['10'], after: ['10', '99'] },
      others: [
        source('10', [old, chrony('hunter2')]),
        source('99', [tuned], {}, { kind: 'KubeletConfig', name: 'performance-cnf' }),
        merge(accepted('performance-cnf', {}), {
          metadata: { ownerReferences: [{ kind: 'PerformanceProfile', name: 'cnf' }] },
        }),
      ],
    });
    expect(changes).toEqual([
      {
        cause: '/etc/kubernetes/kubelet.conf',
        actions: ['Reboot'],
        sources: [{ kind: 'PerformanceProfile', name: 'cnf', machineConfig: '99' }],
        before: { cpuManagerPolicy: null, maxPods: 250 },
        after: { cpuManagerPolicy: 'static', maxPods: 500 },
      },
      {
        cause: '/etc/chrony.conf',
        actions: ['Restart chronyd.service'],
        sources: [{ kind: 'MachineConfig', name: '10', machineConfig: '10' }],
      },
    ]);
  });
});

describe('a PodDisruptionBudget', () => {
  const inShop = (kind, name, metadata, rest) => ({
    apiVersion: kind === 'Pod' ? 'v1' : 'policy/v1',
    kind,
    metadata: { name, namespace: 'shop', ...metadata },
    ...rest,
  });
  const budget = inShop(
    'PodDisruptionBudget',
    'db',
    {},
    { spec: { selector: { matchLabels: { app: 'db' } } }, status: { disruptionsAllowed: 0 } },
  );
  const pod = inShop(
    'Pod',
    'db-0',
    { labels: { app: 'db' } },
    { spec: { nodeName: 'w-0' }, status: { phase: 'Running' } },
  );
  const noDrain = renderedConfig('b', [file('/etc/motd', 'hello'), file('/etc/chrony.conf', 'x')]);

  test.each([
    ['that allows no disruption is warned of', [budget, pod], 1],
    ['with an empty selector covers every pod', [{ ...budget, spec: { selector: {} } }, pod], 1],
    ['that allows a disruption gets no warning', [merge(budget, { status: { disruptionsAllowed: 1 } }), pod], 0],
    ['whose pod is on an updated node gets no warning', [budget, merge(pod, { spec: { nodeName: 'done' } })], 0],
    [
      'whose pod belongs to a DaemonSet gets no warning',
      [budget, merge(pod, { metadata: { ownerReferences: [{ kind: 'DaemonSet' }] } })],
      0,
    ],
    ['does not matter to a change that drains nothing', [budget, pod, noDrain], 0],
  ])('%s', async (_, objects, count) => {
    const { warnings, state } = await outlookOf([...rollingPool([node('w-0'), doneNode('done')]), ...objects]);
    const warning = {
      reason: 'DrainBlocked',
      name: 'db',
      namespace: 'shop',
      message: expect.stringContaining('pod db-0 on node w-0'),
    };
    expect([state, warnings]).toMatchObject(['updating', Array(count).fill(warning)]);
  });

  test.each([
    ['is asked for if the files hold none', [], true],
    ['is not asked for again if the files hold one', [budget, pod], false],
  ])('%s', async (_, objects, isAskedFor) => {
    const files = new FileReader();
    for (const object of [...rollingPool([node('w-0')]), ...objects]) files.add({ origin: 'dump.yaml', object }, true);
    const notes = notesOf((await lookAtFiles(files, {})()).pools).join('\n');
    expect([notes.includes('pdb,pods'), notes.includes('on the live cluster')]).toEqual([isAskedFor, !isAskedFor]);
  });
});
