import { expect, test } from 'vitest';
import { poolNode } from '../../../sandbox/objects/machine-config.ts';
import { canaryBench, GPU, podOn } from '../../../test/support/canary.ts';
import { refusal } from '../../../test/support/engine-bench.ts';
import { merge } from '../../../test/support/memory.ts';
import { NOW, ruleTable } from '../../../test/support/table.ts';
import { CLOSED, OPEN, prefixed, shop, stamped, windowed } from '../../../test/support/window.ts';
import { canary } from './index.ts';

const { configs } = shop;
const staged = (step, annotations, ...rest) =>
  windowed(step, { window: null, 'starts-until': null, ...annotations }, ...rest);
const writes = (annotations, paused?) => [
  ['patch MachineConfigPool shop', { metadata: { annotations: prefixed(annotations) }, spec: paused && { paused } }],
];
const hold = JSON.stringify({ target: configs.reboot, release: '4.20.1' });
const seen = { target: configs.reboot, since: '2026-06-01T12:00:00Z' };
const soak = (fields) => JSON.stringify({ ...seen, ...fields });
const unread = {
  healthySince: null,
  seenAt: null,
  unreadable: "Poolwarden cannot read its own record of the pool's baseline.",
  unreadableAt: seen.since,
  signs: [],
};

// Without a store for its record, the rule can judge no node. So these rows show what it does when it cannot.
ruleTable(canary, 'shop', [
  { name: 'a pool without a canary is left alone', objects: shop.objects, verdict: 'unchanged NoCanary' },
  {
    name: 'a pool at rest needs no annotation',
    objects: staged('start', { canary: '30m' }),
    verdict: 'unchanged NoRollout',
  },
  {
    name: 'what cannot be read gives no permit, and stops nothing',
    objects: staged('reboot', { canary: '30m' }),
    verdict: 'planned PausedForTurn',
    writes: writes({ soak: soak({ stage: 'waiting', node: 'shop-0', ...unread }), hold }, true),
  },
  {
    name: 'removing the annotation removes what the rule wrote',
    objects: staged('reboot', { soak: soak({}), admits: `${NOW} a` }),
    verdict: 'planned SoakNoted',
    writes: writes({ soak: null, admits: null }),
  },
  {
    name: 'a mistyped name is reported',
    objects: staged('reboot', { canery: '30m' }),
    verdict: 'blocked CanaryUnreadable',
  },
  {
    name: 'a guard of release 0.3 knows no canary',
    objects: staged('reboot', { canary: '30m' }).map((each) =>
      each.kind === 'ValidatingAdmissionPolicy' ? merge(each, { metadata: { annotations: null } }) : each,
    ),
    verdict: 'blocked CanaryNotPossible',
  },
  {
    name: 'an ignored pool is left alone',
    objects: staged('reboot', { canary: '1h', ignore: 'true' }),
    verdict: 'unchanged Ignored',
  },
  {
    name: 'observe mode beside the guard would admit no node',
    env: { MODE: 'observe' },
    objects: staged('reboot', { canary: '1h' }),
    verdict: 'blocked HoldStranded',
  },
]);

/** A pool whose canary has just come back from its reboot. */
async function soaking(status = {}, prepare = (_) => {}) {
  const bench = canaryBench({ gpu: { canary: '30m' } });
  await bench.gpu.run();
  prepare(bench);
  bench.gpu.target('reboot');
  await bench.gpu.run();
  bench.gpu.start(0);
  await bench.gpu.run();
  bench.clock.jump(60_000);
  bench.gpu.update(0, status);
  return bench;
}

test('one node goes first and soaks, and then the others are admitted for half an hour at a time', async () => {
  const { gpu, cluster, putPod } = canaryBench({ gpu: { canary: '30m' } });
  gpu.target('reboot');
  expect(await gpu.run()).toBe('AwaitingCanary, admits gpu-0');
  expect(gpu.annotation('admits')).toBe(`2026-06-01T12:30:00Z ${gpu.configs.reboot} gpu-0`);
  gpu.start(0);
  expect([await gpu.run(), gpu.isPaused()]).toEqual(['AwaitingCanary, admits none', true]);
  gpu.update(0);
  putPod(podOn('gpu-0', 'cart'));
  await gpu.run();
  expect(await gpu.after(12)).toBe('AwaitingCanary, admits none');
  expect(gpu.message).toBe(
    'Node gpu-0 has the change, and has been healthy for 12 of 30 minutes, with 1 pod. Then 2 nodes follow.',
  );
  expect(await gpu.after(17)).toBe('AwaitingCanary, admits none');
  expect(await gpu.after(1)).toBe('RollingOut, admits all');
  expect(gpu.annotation('admits')).toBe(`2026-06-01T13:00:00Z ${gpu.configs.reboot}`);
  expect(await gpu.after(60)).toBe('RollingOut, admits all');
  for (const n of [1, 2]) gpu.update(n);
  gpu.finish();
  expect([await gpu.run(), gpu.annotation('soak')]).toEqual(['NoRollout, admits none', undefined]);
  expect(cluster.events.map(({ reason }) => reason)).toEqual([
    'CanaryAdmitted',
    'CanaryStarted',
    'SoakNoted',
    'NodesAdmitted',
  ]);
});

const failing = (workload, how) => (bench) => bench.putPod(podOn('gpu-0', workload, { since: bench.time(), ...how }));
const NO_SANDBOX = {
  waiting: 'ContainerCreating',
  conditions: [{ type: 'PodReadyToStartContainers', status: 'False' }],
};
const NO_GPU = { allocatable: { [GPU]: '0' } };

test.each([
  ['node gpu-0 is not Ready', 15, ({ gpu }) => gpu.setReady(0, 'Unknown')],
  ['node gpu-0 has had an unplanned reboot', 15, ({ gpu }) => gpu.update(0, { nodeInfo: { bootID: 'third' } })],
  ['node gpu-0 has lost nvidia.com/gpu', 30, ({ gpu }) => gpu.editNode(0, { status: NO_GPU })],
  ['a pod of Deployment apps/cart keeps crashing', 15, failing('cart', { waiting: 'CrashLoopBackOff' })],
  ['a pod of Deployment apps/cart cannot start', 15, failing('cart', { waiting: 'ImagePullBackOff' })],
  ['a pod of Deployment apps/db cannot start', 15, failing('db', NO_SANDBOX)],
  ['the pod of DaemonSet apps/csi is not ready', 15, failing('csi', { kind: 'DaemonSet', ready: false })],
])('that %s stops the pool after %i minutes', async (words, minutes, breakIt) => {
  const bench = await soaking();
  const { gpu } = bench;
  await gpu.run();
  breakIt(bench);
  await gpu.run();
  expect(await gpu.after(minutes - 1)).toBe('AwaitingHealth, admits none');
  expect(await gpu.after(1)).toBe('FaultFound, admits none');
  expect(gpu.annotation('stopped')).toContain(words);
  expect(gpu.message).toMatch(/revert the change.*poolwarden resume gpu$/);
});

test.each([
  ['a pod that has finished', failing('job', { kind: 'Job', phase: 'Succeeded', ready: false })],
  ['a Job that has failed', failing('job', { kind: 'Job', phase: 'Failed', ready: false })],
  ['an installer that the reboot caught', failing('i', { labels: { app: 'installer' }, waiting: 'ContainerCreating' })],
  ['the restart that the reboot adds', failing('dns', { kind: 'DaemonSet', restartCount: 7 })],
  ['an unready pod of a Deployment', failing('cart', { ready: false })],
  [
    'a slow pull',
    failing('big', { ...NO_SANDBOX, conditions: [{ type: 'PodReadyToStartContainers', status: 'True' }] }),
  ],
  [
    'a workload that also fails on a node without the change',
    ({ putPod }) => ['gpu-0', 'gpu-2'].map((node) => putPod(podOn(node, 'cart', { waiting: 'ErrImagePull' }))),
  ],
  [
    'a device that a node without the change loses too',
    ({ gpu }) => [0, 2].map((n) => gpu.editNode(n, { status: NO_GPU })),
  ],
  [
    'a new machine that boots with the change and is not Ready',
    ({ cluster, gpu }) => [cluster.put(poolNode('gpu-9', ['gpu'], gpu.configs.reboot)), gpu.setReady(9, 'False')],
  ],
])('%s is no sign', async (_, noise) => {
  const bench = await soaking();
  noise(bench);
  await bench.gpu.run();
  expect(await bench.gpu.after(30)).toBe('RollingOut, admits all');
});

test.each([
  ['a workload', {}, failing('cart', { waiting: 'CrashLoopBackOff' })],
  ['a device', NO_GPU, ({ gpu }) => gpu.editNode(0, { status: NO_GPU })],
])('%s that failed before the rollout is no sign', async (_, status, prepare) => {
  const { gpu } = await soaking(status, prepare);
  await gpu.run();
  expect(await gpu.after(30)).toBe('RollingOut, admits all');
});

test('a pod that was unready for a moment before the update excuses no later fault', async () => {
  const { gpu, time, putPod } = canaryBench({ gpu: { canary: '30m' } });
  putPod(podOn('gpu-0', 'csi', { kind: 'DaemonSet', ready: false, since: time() }));
  gpu.target('reboot');
  await gpu.run();
  gpu.update(0);
  await gpu.run();
  expect(await gpu.after(15)).toBe('FaultFound, admits none');
});

test('a device that another node has never had excuses nothing', async () => {
  const { gpu } = await soaking(NO_GPU, (bench) => bench.gpu.editNode(2, { status: NO_GPU }));
  await gpu.run();
  expect(await gpu.after(30)).toBe('FaultFound, admits none');
});

test('the soak begins once the noise of the reboot is over', async () => {
  const bench = await soaking(NO_GPU);
  const { gpu } = bench;
  await gpu.run();
  expect(await gpu.after(25)).toBe('AwaitingHealth, admits none');
  gpu.editNode(0, { status: { allocatable: { [GPU]: '2' } } });
  await gpu.run();
  expect([await gpu.after(29), await gpu.after(1)]).toEqual(['AwaitingCanary, admits none', 'RollingOut, admits all']);
  expect(gpu.message).toContain('runs no workload apart from DaemonSets');
});

test.each([
  ['keep rising are a loop', 30, 'FaultFound, admits none'],
  ['rise only in the first minutes are none', 8, 'RollingOut, admits all'],
])('restarts of a running pod that %s', async (_, crashesFor, outcome) => {
  const bench = await soaking();
  for (let minute = 0; minute <= crashesFor; minute += 4) {
    failing('cart', { restartCount: 1 + minute / 4, lastState: { terminated: { finishedAt: bench.time() } } })(bench);
    await bench.gpu.run();
    bench.clock.jump(4 * 60_000);
  }
  expect(await bench.gpu.after(50)).toBe(outcome);
});

test('a fault that shows only on a later node takes the permit away at once', async () => {
  const { gpu } = await soaking();
  await gpu.run();
  await gpu.after(30);
  gpu.update(1, NO_GPU);
  expect([await gpu.run(), gpu.isPaused()]).toEqual(['AwaitingHealth, admits none', true]);
  expect([await gpu.after(30), gpu.annotation('stopped')]).toEqual([
    'FaultFound, admits none',
    expect.stringContaining('gpu-1'),
  ]);
});

async function stopped() {
  const bench = await soaking(NO_GPU);
  await bench.gpu.run();
  await bench.gpu.after(30);
  return bench;
}

test('a revert needs no canary, and goes on once the pool is resumed', async () => {
  const { gpu } = await stopped();
  gpu.target('start');
  expect(await gpu.run()).toBe('FaultFound, admits none');
  gpu.annotate({ stopped: null });
  expect(await gpu.run()).toBe('RollingOut, admits all');
});

test('resuming accepts the signs that show, on every node, and no others', async () => {
  const bench = await stopped();
  const { gpu } = bench;
  gpu.annotate({ stopped: null });
  await gpu.run();
  expect(await gpu.after(30)).toBe('RollingOut, admits all');
  gpu.update(1, NO_GPU);
  expect(await gpu.after(40)).toBe('RollingOut, admits all');
  failing('cart', { waiting: 'CrashLoopBackOff' })(bench);
  expect(await gpu.after(15)).toBe('FaultFound, admits none');
});

test('a second change does not make the fault of the first look old', async () => {
  const { gpu } = await soaking(NO_GPU);
  await gpu.run();
  gpu.target('both');
  expect(await gpu.run()).toBe('AwaitingCanary, admits gpu-0');
  gpu.update(0, NO_GPU);
  await gpu.run();
  expect(await gpu.after(30)).toBe('FaultFound, admits none');
});

test('a target that every node ran before needs no canary', async () => {
  const { gpu } = canaryBench({ gpu: { canary: '1h' } });
  await gpu.run();
  gpu.target('reboot');
  for (const n of [0, 1, 2]) gpu.update(n);
  gpu.finish();
  await gpu.run();
  gpu.target('start');
  expect(await gpu.run()).toBe('RollingOut, admits all');
});

test('skip-soak is for one target, whose health is still watched', async () => {
  const { gpu } = await soaking();
  gpu.annotate({ 'skip-soak': gpu.configs.reboot });
  expect(await gpu.run()).toBe('RollingOut, admits all');
  gpu.setReady(0, 'False');
  expect(await gpu.run()).toBe('AwaitingHealth, admits none');
  gpu.target('both');
  expect(await gpu.run()).toBe('AwaitingCanary, admits none');
});

test.each([
  ['Poolwarden has not looked for half an hour', ({ clock }) => clock.jump(31 * 60_000), 'healthy for 0 of 30'],
  ['the baseline is lost', ({ records }) => records.entries.clear(), 'no baseline from before the update'],
])('the soak starts again if %s', async (_, disturb, words) => {
  const bench = await soaking();
  await bench.gpu.run();
  await bench.gpu.after(20);
  disturb(bench);
  expect([await bench.gpu.run(), bench.gpu.message]).toEqual([
    'AwaitingCanary, admits none',
    expect.stringContaining(words),
  ]);
  expect([await bench.gpu.after(29), await bench.gpu.after(1)]).toEqual([
    'AwaitingCanary, admits none',
    'RollingOut, admits all',
  ]);
});

test('pods that cannot be read take the permit away, page after 15 minutes, and stop nothing', async () => {
  const { gpu, cluster } = await soaking();
  await gpu.run();
  await gpu.after(30);
  const { list } = cluster;
  cluster.list = (kind, ...rest) => (kind.plural === 'pods' ? Promise.reject(refusal(500)) : list(kind, ...rest));
  expect([await gpu.run(), await gpu.after(60)]).toEqual([
    'AwaitingHealth, admits none',
    'HealthUnreadable, admits none',
  ]);
  cluster.list = list;
  expect(await gpu.run()).toBe('RollingOut, admits all');
});

test.each(['get', 'swap'])('while its records fail to %s, the rule still takes a permit away', async (verb) => {
  const { gpu, records, store, run } = await soaking();
  await gpu.run();
  await gpu.after(30);
  for (const each of [records, store]) each[verb] = () => Promise.reject(refusal(500));
  gpu.setReady(0, 'False');
  await run({ name: 'gpu' });
  expect(gpu.admits()).toBe('none');
});

test.each([
  ['is removed while it shows a sign stops the pool', NO_GPU, 'FaultFound, admits none'],
  ['is removed while it is healthy is followed by another', {}, 'AwaitingCanary, admits gpu-1'],
])('a canary that %s', async (_, status, outcome) => {
  const { gpu, remove } = await soaking(status);
  await gpu.run();
  remove('gpu-0');
  expect(await gpu.run()).toBe(outcome);
});

test('the permit names the first node that is available, and one that does not start is reported', async () => {
  const { gpu, cluster } = canaryBench({ gpu: { canary: '0s' } });
  cluster.put({ kind: 'MachineConfigPool', metadata: { name: 'gpu' }, spec: { maxUnavailable: 2 } });
  gpu.editNode(0, { spec: { unschedulable: true } });
  gpu.target('reboot');
  expect([await gpu.run(), await gpu.after(15)]).toEqual([
    'AwaitingCanary, admits gpu-1',
    'CanaryNotStarted, admits gpu-1',
  ]);
  expect(gpu.message).toMatch(/poolwarden resume gpu --skip-soak$/);
});

test.each([
  { canary: 'soon' },
  { canary: '-5m' },
  { canary: '' },
  { after: 'gone' },
  { after: 'gpu' },
  { after: 'lab 1 day' },
])('%j admits no node', async (annotations) => {
  const { gpu } = canaryBench({ gpu: annotations, lab: {} });
  gpu.target('reboot');
  expect([await gpu.run(), gpu.isPaused()]).toEqual(['CanaryUnreadable, admits none', true]);
});

test('with a window, the canary starts in it, soaks outside it, and the rest wait for the next opening', async () => {
  const { gpu } = canaryBench({ gpu: { canary: '2h', window: CLOSED } });
  gpu.target('reboot');
  expect(await gpu.run()).toBe('AwaitingWindow, admits none');
  gpu.annotate({ window: OPEN });
  expect([await gpu.run(), gpu.annotation('starts-until')]).toEqual([
    'AwaitingCanary, admits gpu-0',
    '2026-06-01T13:00:00Z',
  ]);
  gpu.update(0);
  await gpu.run();
  expect([await gpu.after(130), gpu.soak().stage]).toEqual(['AwaitingWindow, admits none', 'rolling']);
  gpu.annotate({ 'open-until': '2026-06-02T00:00:00Z' });
  expect(await gpu.run()).toBe('RollingOut, admits all');
});

async function afterLab(status = {}) {
  const bench = canaryBench({ cnf: { after: 'lab 1h' }, lab: {} });
  const { cnf, lab } = bench;
  await lab.run();
  for (const pool of [cnf, lab]) pool.target('reboot');
  expect(await cnf.after(10)).toBe('AwaitingPool, admits none');
  for (const n of [0, 1, 2]) lab.update(n, status);
  lab.finish();
  await lab.run();
  return bench;
}

test('a pool waits until the other has finished and soaked, and that one is never paused', async () => {
  const { cnf, lab, cluster } = await afterLab();
  expect([await cnf.after(59), await cnf.after(1)]).toEqual(['AwaitingPool, admits none', 'RollingOut, admits all']);
  lab.annotate({ stopped: 'INC42' });
  expect(await cnf.run()).toBe('AwaitingPool, admits none');
  expect(cluster.received.filter(({ name, patch }) => name === 'lab' && patch.spec)).toEqual([]);
});

test('a fault in the pool that goes first stops the pool that waits, until a person accepts it', async () => {
  const { cnf, lab } = await afterLab(NO_GPU);
  expect([await cnf.after(30), lab.annotation('stopped')]).toEqual(['FaultFound, admits none', undefined]);
  expect(cnf.annotation('stopped')).toMatch(/node lab-0 has lost nvidia.com\/gpu.* pool lab/);
  cnf.annotate({ stopped: null });
  expect([await cnf.run(), await cnf.after(60)]).toEqual(['AwaitingPool, admits none', 'RollingOut, admits all']);
});

test('a change that the other pool does not get waits two minutes', async () => {
  const { cnf, lab } = canaryBench({ cnf: { after: 'lab 24h' }, lab: {} });
  await lab.run();
  cnf.target('reboot');
  expect([await cnf.run(), await cnf.after(2)]).toEqual(['AwaitingPool, admits none', 'RollingOut, admits all']);
});

test.each([{ canary: '30m' }, { after: 'cnf' }])('the control plane goes first in spite of its %j', async (wrong) => {
  const { cnf, master, cluster } = canaryBench({ cnf: { after: 'master 1h' }, master: wrong });
  await master.run();
  for (const pool of [master, cnf]) pool.target('reboot');
  expect(await cnf.after(10)).toBe('AwaitingPool, admits none');
  expect([await master.run(), master.soak().stage]).toEqual(['CanaryNotPossible, admits none', 'rolling']);
  for (const n of [0, 1, 2]) master.update(n);
  master.finish();
  await master.run();
  expect([await cnf.after(59), await cnf.after(1)]).toEqual(['AwaitingPool, admits none', 'RollingOut, admits all']);
  cnf.annotate({ after: null });
  master.target('both');
  expect([await master.run(), master.annotation('soak')]).toEqual(['CanaryNotPossible, admits none', undefined]);
  expect(cluster.received.filter(({ name, patch }) => name === 'master' && patch.spec)).toEqual([]);
});

test('two pools that wait for each other are blocked', async () => {
  const { a } = canaryBench({ a: { after: 'b' }, b: { after: 'a 1h' } });
  expect([await a.run(), a.message]).toEqual([
    'CanaryUnreadable, admits none',
    expect.stringContaining('a waits for b waits for a'),
  ]);
});

test.each([
  ['was crashing before the rollout is no sign, although it ran at each look', 30_000, 'RollingOut, admits all'],
  ['had only been restarted by a reboot just before the rollout is judged', 86_400_000, 'FaultFound, admits none'],
])('a pod that %s', async (_, ranMs, outcome) => {
  const restarted = (restartCount, ms) => (bench) => {
    const startedAt = new Date(Date.parse(bench.time()) - ms).toISOString();
    failing('cart', { restartCount, lastState: { terminated: { startedAt, finishedAt: bench.time() } } })(bench);
  };
  const bench = await soaking({}, restarted(40, ranMs));
  for (let count = 41; count < 50; count++) {
    restarted(count, 30_000)(bench);
    await bench.gpu.after(4);
  }
  expect(await bench.gpu.run()).toBe(outcome);
});

test('a machine that booted with the change never takes the place of the canary', async () => {
  const { gpu, cluster, remove } = await soaking();
  await gpu.run();
  cluster.put(poolNode('gpu-00', ['gpu'], gpu.configs.reboot));
  remove('gpu-0');
  expect([await gpu.run(), await gpu.after(10)]).toEqual(Array(2).fill('AwaitingCanary, admits gpu-1'));
});

test('an error whose words change with each try is not noted again at each event', async () => {
  const { gpu, cluster } = await soaking();
  const { list } = cluster;
  let status = 500;
  cluster.list = (kind, ...rest) => (kind.plural === 'pods' ? Promise.reject(refusal(status++)) : list(kind, ...rest));
  expect(await gpu.run()).toBe('AwaitingHealth, admits none');
  status = 700;
  await gpu.after(10);
  expect(gpu.message).toMatch(/answered with 7\d\d/);
});

test('a node that joins the pool which goes first does not start its soak again', async () => {
  const { cnf, lab, cluster } = await afterLab();
  await cnf.after(50);
  cluster.put(stamped(poolNode('lab-3', ['lab'], lab.configs.start)));
  lab.target('reboot');
  expect(await cnf.after(5)).toBe('AwaitingPool, admits none');
  lab.update(3);
  lab.finish();
  expect(await cnf.after(5)).toBe('RollingOut, admits all');
});

test('many short waits between nodes do not spend the write budget', async () => {
  const bench = await soaking();
  await bench.gpu.run();
  await bench.gpu.after(30);
  for (let round = 0; round < 12; round++) {
    failing(`agent-${round}`, { kind: 'DaemonSet', ready: false })(bench);
    expect(await bench.gpu.after(0.1)).toBe('AwaitingHealth, admits none');
    failing(`agent-${round}`, { kind: 'DaemonSet' })(bench);
    expect(await bench.gpu.after(0.1)).toBe('RollingOut, admits all');
  }
});

test('a canary that is down is no cause for a stop while others go down too, and the message says so', async () => {
  const { gpu } = await soaking();
  for (const n of [0, 2]) gpu.setReady(n, 'Unknown');
  expect(await gpu.after(60)).toBe('AwaitingHealth, admits none');
  expect(gpu.message).toContain('Nodes without the change are down too');
  gpu.setReady(2, 'True');
  expect(await gpu.run()).toBe('FaultFound, admits none');
});
