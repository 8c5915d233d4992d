import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { asText, describeUpdate } from '../../../cli/history/text.ts';
import {
  disruptionPolicies,
  file,
  MCO,
  pool,
  RESTART_CHRONY,
  renderedConfig,
} from '../../../sandbox/objects/machine-config.ts';
import { engineBench } from '../../../test/support/engine-bench.ts';
import { clusterOf, merge } from '../../../test/support/memory.ts';
import { node, sourceList } from '../../../test/support/rolling-pool.ts';
import { Engine } from '../../engine/engine.ts';
import { rolloutsAbout, usualPace } from '../../rollouts/history/query.ts';
import { history } from './index.ts';

const START = Date.parse('2027-01-09T22:00:00Z');
const hugepages = { kernelArguments: ['hugepages=16'] };
const CONFIGS = [
  disruptionPolicies({ files: [RESTART_CHRONY] }),
  renderedConfig('a'),
  renderedConfig('b', [], hugepages),
  renderedConfig('c', [file('/etc/chrony.conf', 'x')], hugepages),
];
const SOURCES = { a: ['00'], b: ['00', '50-hugepages'], c: ['00', '50-hugepages', '60-chrony'] };

beforeEach(() => vi.useFakeTimers({ now: START, toFake: ['Date'] }));
afterEach(() => vi.useRealTimers());

/**
 * A pool, from such a text as "a>b: b a>b a". That is its status and target, and then each node's current and desired
 * config. "a@1" is config a with image 1.
 */
function objectsOf(state, { uid = 'first', nodeName = (n) => `w-${n}`, changedAt, createdAt, more = [] } = {}) {
  if (state === 'deleted') return CONFIGS;
  const [[from, to = from], ...nodes] = state.split(/:? /).map((each) => each.split('>'));
  const fieldsV1 = {
    'f:metadata': { 'f:annotations': { [`f:${MCO}/currentConfig`]: {}, [`f:${MCO}/desiredConfig`]: {} } },
  };
  const metadata = {
    creationTimestamp: createdAt,
    managedFields: changedAt && [{ manager: 'any', time: changedAt, fieldsV1 }],
  };
  return [
    ...CONFIGS,
    ...more,
    merge(pool('worker', from, { to }), {
      metadata: { uid },
      spec: sourceList(...SOURCES[to]),
      status: sourceList(...SOURCES[from]),
    }),
    ...nodes.map(([current, desired = current], n) => {
      const [[currentConfig, currentImage], [desiredConfig, desiredImage]] = [current.split('@'), desired.split('@')];
      const annotations = {
        [`${MCO}/currentImage`]: currentImage ?? null,
        [`${MCO}/desiredImage`]: desiredImage ?? null,
      };
      return node(nodeName(n), { currentConfig, desiredConfig }, { metadata: { ...metadata, annotations } });
    }),
  ];
}

/** The rule over a store in memory. Each look is ten minutes after the last. */
function recorder(mode = 'enforce') {
  const self = { entry: undefined, writes: 0, beforeSwap: undefined };
  const histories = {
    get: async () => self.entry,
    list: async () => (self.entry ? [self.entry] : []),
    async swap(name, expected, text) {
      const interrupt = self.beforeSwap;
      self.beforeSwap = undefined;
      await interrupt?.();
      if (expected !== self.entry) return { state: 'conflict' };
      self.writes++;
      self.entry = text && { name, text };
      return { state: 'stored' };
    },
  };
  const { runtime } = engineBench(history, []);
  const clock = { ...runtime.clock, now: () => new Date() };
  self.runtime = { ...runtime, mode, clock, records: () => histories };
  self.run = (state, options, request = {}) =>
    new Engine({ ...self.runtime, objects: clusterOf(objectsOf(state, options)) }, [{ rule: history }]).runByHand(
      request,
    );
  self.look = async (state, options) => {
    const before = self.writes;
    expect((await self.run(state, options)).results).toMatchObject([{ outcome: 'unchanged', writes: [] }]);
    expect(self.writes - before, 'the writes of one look').toBeLessThanOrEqual(1);
    const after = self.writes;
    vi.setSystemTime(Date.now() + 10 * 60_000);
    await self.run(state, options);
    expect(self.writes, `looking again at "${state}"`).toBe(after);
  };
  self.stored = () => self.entry && JSON.parse(self.entry.text);
  self.rollouts = (name, since) => rolloutsAbout(self.entry ? [self.stored()] : [], name, since);
  const minute = (time) => (time ? (Date.parse(time) - START) / 60_000 : '?');
  const span = ({ startedAt, finishedAt }) => `${minute(startedAt)}-${minute(finishedAt)}`;
  self.told = () =>
    self
      .rollouts()
      .map((each) =>
        [
          `${each.from}>${each.to} ${each.outcome} ${span(each)}`,
          ...each.nodes.map((one) => `${one.name} ${one.outcome} ${span(one)}`),
        ].join(', '),
      );
  return self;
}

const WHOLE = ['a>b: a a', 'a>b: a>b a', 'a>b: b a>b', 'b: b b'];
const WHOLE_TOLD = 'a>b finished 10-30, w-0 finished 10-20, w-1 finished 20-30';

test.each([
  [
    'a target that comes back while a node is on its way to it',
    ['a>b: a>b a', 'a>c: a>b a', 'a>b: b a'],
    ['a>b updating 0-?, w-0 finished 0-20', 'a>c superseded ?-?', 'a>b superseded ?-?'],
  ],
  [
    'a node that is sent to the target a second time',
    ['a>b: a>b', 'a>b: a', 'a>b: a>b', 'b: b'],
    ['a>b finished 0-30, w-0 unknown 0-?, w-0 finished 20-30'],
  ],
  ['nodes that were read after a new target, and their pool before it', [...WHOLE, 'b: b>c b'], [WHOLE_TOLD]],
  [
    'a node that is replaced under its name did not update',
    ['a>b: a>b a>b', 'b: b b', 'b>a: b>a', 'a: a', ['a: a a', { createdAt: '2027-01-09T22:35:00Z' }]],
    ['b>a finished 20-30, w-0 finished 20-30', 'a>b finished 0-10, w-0 finished 0-10, w-1 finished 0-10'],
  ],
  ['a pool at rest has no entry', ['a: a a'], []],
  ['a target that waits', ['a>b: a a'], ['a>b waiting ?-?']],
  ['a whole rollout', WHOLE, [WHOLE_TOLD]],
  ['a status that lags behind the nodes', [...WHOLE.slice(0, 3), 'a>b: b b', 'a>b: b b', 'b: b b'], [WHOLE_TOLD]],
  [
    'a start that was missed has no time',
    ['a>b: a a', 'a>b: b a>b', 'b: b b'],
    ['a>b finished ?-20, w-0 finished ?-10, w-1 finished 10-20'],
  ],
  ['a rollout that is first seen half way', ['a>b: b a>b'], ['a>b updating ?-?, w-0 finished ?-0, w-1 updating 0-?']],
  [
    'a later rollout that was missed whole',
    [...WHOLE, 'c: c c'],
    ['b>c finished ?-40, w-0 finished ?-40, w-1 finished ?-40', WHOLE_TOLD],
  ],
  [
    'an update to a target that came and went between two looks is not invented',
    ['a: a a', 'a: b a', 'a>b: b a', 'b: b b'],
    ['a>b finished ?-30, w-1 finished ?-30', 'b>a superseded ?-?'],
  ],
  ['a change that is withdrawn before any node starts', ['a>b: a a', 'a: a a'], ['a>b superseded ?-?']],
  [
    'a superseded target, whose node finishes first',
    ['a>b: a>b a', 'a>c: a>b a', 'a>c: b a', 'a>c: b>c a', 'a>c: c a>c', 'c: c c'],
    ['a>c finished 30-50, w-0 finished 30-40, w-1 finished 40-50', 'a>b superseded 0-?, w-0 finished 0-20'],
  ],
  [
    'a rollback, which only one node needs',
    ['a>b: a>b a', 'a>b: b a', 'a: b a', 'a: b>a a', 'a: a a'],
    ['b>a finished 30-40, w-0 finished 30-40', 'a>b superseded 0-?, w-0 finished 0-10'],
  ],
  [
    'a node that is backed out never finished',
    ['a>b: a>b a', 'a: a>b a', 'a: a a'],
    ['b>a superseded ?-?', 'a>b superseded 0-?, w-0 unknown 0-?'],
  ],
  [
    'the next target comes before the end was seen',
    ['a>b: b a>b', 'b>c: b b'],
    ['b>c waiting ?-?', 'a>b finished ?-10, w-0 finished ?-0, w-1 finished 0-10'],
  ],
  ['a new node that boots with the target did not update', [...WHOLE, 'b: b b b'], [WHOLE_TOLD]],
  [
    'a node that comes from another pool',
    [...WHOLE, 'b: b b a>b', 'b: b b b'],
    ['a>b finished 40-50, w-2 finished 40-50', WHOLE_TOLD],
  ],
  [
    'nodes that leave image mode, which leaves no time on them',
    ['a: a@1 a@1', ['a: a@1>a a@1', { changedAt: '2027-01-01T00:00:00Z' }], 'a: a a@1', 'a: a a@1>a', 'a: a a'],
    ['a>a finished 10-40, w-0 finished 10-20, w-1 finished 30-40'],
  ],
  ['a deleted pool', ['a>b: a>b a', 'deleted'], ['a>b superseded 0-?, w-0 unknown 0-?']],
  [
    'a pool that was only briefly not found',
    ['a>b: a>b a', 'deleted', 'a>b: b a'],
    ['a>b updating 0-?, w-0 finished 0-20'],
  ],
  [
    'a new pool of the same name',
    ['a>b: a>b a', ['b: b b', { uid: 'second' }]],
    ['a>b superseded 0-?, w-0 finished 0-10'],
  ],
  [
    'a pool that is created again while a node updates lists that update once',
    ['a>b: a>b a', 'deleted', ...['a>b: a>b a', 'a>b: b a>b', 'b: b b'].map((state) => [state, { uid: 'second' }])],
    ['a>b finished 0-40, w-0 finished 0-30, w-1 finished 30-40', 'a>b superseded ?-?'],
  ],
  [
    'an end that the node shows to be long past has no time',
    ['a>b: a>b', ['b: b', { changedAt: '2027-01-09T22:02:00Z' }]],
    ['a>b finished 0-?, w-0 finished 0-?'],
  ],
])('%s', async (_, states, wanted) => {
  const pool = recorder();
  for (const state of states) await pool.look(...[state].flat());
  expect(pool.told()).toEqual(wanted);
});

test('observe mode records, and a dry run does not', async () => {
  const pool = recorder('observe');
  await pool.run(WHOLE[0], {}, { dryRun: true });
  expect(pool.writes).toBe(0);
  for (const state of WHOLE) await pool.look(state);
  expect(pool.told()).toEqual([WHOLE_TOLD]);
});

test('two pods that see the same make one write', async () => {
  const pool = recorder();
  pool.beforeSwap = () => pool.run(WHOLE[1]);
  await pool.run(WHOLE[1]);
  expect([pool.writes, pool.told()]).toEqual([1, ['a>b updating 0-?, w-0 updating 0-?']]);
});

test('the sentence has the time, the length and the cause, and `pools` gets the median', async () => {
  const pool = recorder();
  for (const state of WHOLE) await pool.look(state);
  const [rollout] = pool.rollouts('w-1');
  expect(describeUpdate(rollout, rollout.nodes[0], 'Europe/Berlin')).toBe(
    'w-1 rebooted on Sat 9 Jan at 23:20, and was back after 10 minutes, because kernelArguments changed (MachineConfig 50-hugepages was added).',
  );
  expect(usualPace(pool.stored(), 'reboot')).toEqual({ minutesPerNode: 10, samples: 2 });
  expect(usualPace(pool.stored(), 'no reboot')).toBeUndefined();
  expect(pool.rollouts('w-0', new Date(START + 25 * 60_000))).toEqual([]);
});

test('after a node is backed out, the target that stays is not said to be withdrawn', async () => {
  const pool = recorder();
  for (const state of ['a>b: a>b a', 'a: a>b a', 'a: a a']) await pool.look(state);
  expect(asText(pool.rollouts().slice(0, 1), false, 'UTC').replace(/\s+/g, ' ')).toContain(
    'No node was seen to start this update, and none waits for it any more.',
  );
});

test('a node that had the kernel argument already is not said to reboot with the others', async () => {
  const pool = recorder();
  for (const state of ['a>c: b>c a>c', 'c: c c']) await pool.look(state);
  const [rollout] = pool.rollouts();
  expect(rollout.nodes.map((each) => describeUpdate(rollout, each, 'UTC').split(' on ')[0])).toEqual([
    'w-0 updated without a reboot',
    'w-1 rebooted',
  ]);
});

test('a node costs what the policies say when it starts', async () => {
  const pool = recorder();
  await pool.look('b>c: b');
  for (const state of ['b>c: b>c', 'c: c'])
    await pool.look(state, { more: [disruptionPolicies({ files: [{ ...RESTART_CHRONY, path: '/etc/other' }] })] });
  const [rollout] = pool.rollouts();
  expect([rollout.forecast.reboot, describeUpdate(rollout, rollout.nodes[0], 'UTC')]).toEqual([
    false,
    expect.stringMatching(/^w-0 rebooted/),
  ]);
});

test('the history of a deleted pool goes after 30 days', async () => {
  const pool = recorder();
  for (const state of [...WHOLE, 'deleted']) await pool.look(state);
  vi.setSystemTime(Date.now() + 30 * 24 * 3_600_000);
  await pool.run('deleted');
  expect(pool.entry).toBeUndefined();
});

test.each([
  [1, 9, 22, 20],
  [2000, 45, 4, 3],
  [2000, 253, 2, 1],
])('%i nodes with names of %i letters keep, of %i rollouts, the last %i', async (count, letters, rollouts, kept) => {
  const pool = recorder();
  const options = { nodeName: (n) => `${n}`.padStart(letters, 'n') };
  for (let round = 0; round < rollouts; round++) {
    const [from, to] = round % 2 ? 'ba' : 'ab';
    await pool.run(`${from}>${to}:${` ${from}>${to}`.repeat(count)}`, options);
    await pool.run(`${to}:${` ${to}`.repeat(count)}`, options);
  }
  expect(pool.rollouts().map(({ nodes }) => nodes.length)).toEqual(Array(kept).fill(count));
  expect(pool.entry.text.length).toBeLessThan(1024 * 1024);
});

test('leaving image mode is told as a reboot', async () => {
  const pool = recorder();
  for (const state of ['a: a@1>a', 'a: a']) await pool.look(state);
  const [rollout] = pool.rollouts();
  expect(describeUpdate(rollout, rollout.nodes[0], 'UTC')).toMatch(/^w-0 rebooted .* because image changed/);
});

test('targets that no node started do not push out a real reboot', async () => {
  const pool = recorder();
  for (const state of WHOLE) await pool.look(state);
  for (let round = 0; round < 25; round++) await pool.look(round % 2 ? 'b>a: b b' : 'b>c: b b');
  expect([pool.told().length, pool.told().at(-1)]).toEqual([21, WHOLE_TOLD]);
});

test.each([
  [
    'one rollout',
    (stored) => ({ ...stored, rollouts: [...stored.rollouts, { to: 'old', outcome: 7 }] }),
    [{ to: 'old', outcome: 7 }],
  ],
  ['a field of the pool', (stored) => ({ ...stored, waiting: 'none' }), [{ waiting: 'none' }]],
  ['the UID', (stored) => ({ ...stored, uid: 5 }), [{ uid: 5 }]],
])('if %s cannot be read, it is kept and the rest goes on', async (_, damage, unreadable) => {
  const pool = recorder();
  for (const state of WHOLE.slice(0, 2)) await pool.look(state);
  pool.entry = { ...pool.entry, text: JSON.stringify(damage(pool.stored())) };
  for (const state of WHOLE.slice(2)) await pool.look(state);
  expect([pool.told(), pool.stored().unreadable]).toEqual([[WHOLE_TOLD], unreadable]);
});

test('a history that is no JSON is kept whole, also by a new pool of the same name', async () => {
  const pool = recorder();
  pool.entry = { text: '{"rollouts": [{"cut' };
  for (const state of ['a: a a', 'a>b: a a']) await pool.look(state);
  await pool.look('a>b: a a', { uid: 'second' });
  expect(pool.stored()).toMatchObject({ pool: 'worker', uid: 'second', unreadable: ['{"rollouts": [{"cut'] });
});

test('a pod whose shared reads are older than the stored history does not write from them', async () => {
  const pool = recorder();
  await pool.look(WHOLE[1]);
  // The event's first reads show w-0 on its way. Another pod records its end before this pod reads the history.
  const [early, late] = [WHOLE[1], WHOLE[2]].map((state) => clusterOf(objectsOf(state)));
  let cluster = early;
  const objects = { ...early, get: (...args) => cluster.get(...args), list: (...args) => cluster.list(...args) };
  const rule = {
    ...history,
    async keys(scope) {
      await history.observe('worker', { ...scope, record: { stored: undefined } });
      await pool.run(WHOLE[2]);
      cluster = late;
      return ['worker'];
    },
  };
  await new Engine({ ...pool.runtime, objects }, [{ rule }]).runByHand({});
  expect([pool.writes, pool.told()]).toEqual([2, ['a>b updating 0-?, w-0 finished 0-10, w-1 updating 10-?']]);
});

test.for([
  ['a whole rollout', ['a>b: a a', 'a>b: a>b a', 'a>b: b a>b', 'b: b b'], ['', 'Started', '', 'Finished']],
  ['a rollout that was missed', ['a>b: a a', 'b: b b'], ['', 'Started Finished']],
  ['a target that no node started', ['a>b: a a', 'a: a a'], ['', '']],
  ['a new target', ['a>b: a>b a', 'a>c: b>c a', 'c: c c'], ['Started', 'Superseded Started', 'Finished']],
  [
    'a target that comes back',
    ['a>b: a>b', 'b>a: b>a', 'a>b: a>b'],
    ['Started', 'Finished Started', 'Finished Started'],
  ],
])('%s has one Event for each start and end, and a dry run has none', async ([, states, wanted]) => {
  const { run, look, runtime } = recorder();
  const told = [];
  for (const state of states) {
    const before = runtime.writer.events.length;
    await run(state, {}, { dryRun: true });
    expect(runtime.writer.events).toHaveLength(before);
    await look(state);
    const reasons = runtime.writer.events.slice(before).map(({ reason }) => reason.replace('Rollout', ''));
    told.push(reasons.join(' '));
  }
  expect(told).toEqual(wanted);
  const names = runtime.writer.events.map(({ metadata }) => metadata.name);
  expect(new Set(names).size).toBe(names.length);
});
