import { expect, test } from 'vitest';
import {
  file,
  imageNamed,
  osBuild,
  osConfig,
  pool,
  poolNode,
  renderedConfig,
} from '../../../sandbox/objects/machine-config.ts';
import { engineBench, refusal } from '../../../test/support/engine-bench.ts';
import { clusterOf, merge, planWith } from '../../../test/support/memory.ts';
import { ruleTable } from '../../../test/support/table.ts';
import {
  CLOSED,
  guard,
  held,
  LONG_AGO,
  marker,
  OPEN,
  prefixed,
  shop,
  windowed,
  windowedPool,
} from '../../../test/support/window.ts';
import { cleanupRoutes } from '../../engine/cleanup.ts';
import { rollout } from '../rollout/index.ts';
import { maintenanceWindow } from './index.ts';

const { configs } = shop;
const END = '2026-06-01T13:00:00Z';
const writes = (annotations, paused?) => [
  [
    'patch MachineConfigPool shop',
    { metadata: { annotations: prefixed(annotations) }, spec: paused === undefined ? undefined : { paused } },
  ],
];
const pauses = (step, more = {}) => writes({ hold: marker(step), ...more }, true);
const PAUSES = 'planned PausedForWindow';
const sentTo = (name, step, from = 'start') =>
  poolNode(name, ['shop'], configs[from], { desiredConfig: configs[step] });
const SRIOV = 'sriovnetwork.openshift.io/state';
const upgraded = (release) => renderedConfig(configs.both, [], { osImageURL: 'new' }, release);
const building = [osConfig('shop', imageNamed('old')), osBuild('b', 'shop', configs.reboot, 'Building')];
const built = [
  osConfig('shop', imageNamed('new'), 'b'),
  osBuild('b', 'shop', configs.reboot, 'Succeeded', imageNamed('new')),
];
const PASSES = { passing: configs.harmless, 'passing-from': configs.start };
const OF_WORKER = `rendered-worker-${'a'.repeat(32)}`;
const HOLD = { 'hold-until-image-ready': 'true' };
const waits = { verdict: 'waiting AwaitingWindow', later: 'waiting AwaitingWindow' };
const stays = { verdict: 'waiting PauseStays', later: 'waiting PauseStays' };

ruleTable(maintenanceWindow, 'shop', [
  { name: 'a pool without a window is left alone', objects: shop.objects, verdict: 'unchanged NoWindow' },
  {
    name: 'a new window closes the guard, and pauses nothing',
    objects: windowed('start', { 'starts-until': null }),
    verdict: 'planned GuardUpdated',
    says: ['closed until Sat 6 Jun, 22:00 Europe/Berlin'],
    writes: writes({ 'starts-until': LONG_AGO }),
  },
  {
    name: 'a window that has ended needs no write',
    objects: windowed('start', { 'starts-until': '2026-05-31T02:00:00Z' }),
    verdict: 'unchanged WindowClosed',
  },
  ...['soon', '2026-05-31', '2026-06-01T12:00:01Z'].map((time) => ({
    name: `the time ${time} would let nodes start, and is replaced`,
    objects: windowed('start', { 'starts-until': time }),
    verdict: 'planned GuardUpdated',
    writes: writes({ 'starts-until': LONG_AGO }),
  })),
  {
    name: 'a harmless change passes',
    objects: windowed('harmless'),
    verdict: 'planned ChangePasses',
    writes: writes(PASSES),
  },
  {
    name: 'a reboot waits',
    objects: windowed('reboot'),
    verdict: PAUSES,
    says: ['2 nodes reboot on Sat 6 Jun, from 22:00 Europe/Berlin'],
    writes: pauses('reboot'),
  },
  { name: 'a wait for a window is never late', objects: held('reboot'), ...waits },
  {
    name: 'an unknown cost waits',
    objects: windowed('harmless').filter(({ kind }) => kind !== 'MachineConfiguration'),
    verdict: PAUSES,
    says: ['may reboot'],
    writes: pauses('harmless'),
  },
  {
    name: 'a node whose config is gone waits',
    objects: [...windowed('harmless'), poolNode('new', ['shop'], 'gone')],
    verdict: PAUSES,
    writes: pauses('harmless'),
  },
  {
    name: 'a reboot behind a harmless change ends its passage',
    objects: windowed('both', { passing: configs.harmless }),
    verdict: PAUSES,
    writes: pauses('both', { passing: null }),
  },
  {
    name: 'what is harmless for most nodes waits if it reboots one',
    objects: [...windowed('harmless'), poolNode('shop-0', ['shop'], configs.reboot)],
    verdict: PAUSES,
    writes: pauses('harmless'),
  },
  {
    name: 'a newcomer that needs no reboot passes with the others',
    objects: [...windowed('harmless'), renderedConfig(OF_WORKER), poolNode('new', ['shop'], OF_WORKER)],
    verdict: 'planned ChangePasses',
    writes: writes({ ...PASSES, 'passing-from': `${configs.start} ${OF_WORKER}` }),
  },
  {
    name: 'a target that passed under 0.3 gets the configs from which it is harmless',
    objects: windowed('harmless', { passing: configs.harmless }),
    verdict: 'planned GuardUpdated',
    writes: writes({ 'passing-from': configs.start }),
  },
  {
    name: 'a stopped pool is paused in an open window',
    objects: windowed('reboot', { window: OPEN, 'starts-until': END, stopped: 'INC42' }),
    verdict: 'planned PoolHeld',
    says: ['Pool shop is stopped: INC42.', 'poolwarden resume shop'],
    writes: writes({ hold: '{"target":"","release":""}' }, true),
  },
  ...[{ window: OPEN, 'starts-until': END }, { ignore: 'true' }].map((setting) => ({
    name: `with ${JSON.stringify(setting)}, a stop is a wait that is never late`,
    objects: held('reboot', { ...setting, stopped: 'INC42' }),
    verdict: 'waiting Stopped',
    later: 'waiting Stopped',
  })),
  ...[{ 'window-holds': 'All' }, { freeze: '2026-06-01' }].map((setting) => ({
    name: `with ${JSON.stringify(setting)}, a harmless change waits too`,
    objects: windowed('harmless', setting),
    verdict: PAUSES,
    writes: pauses('harmless'),
  })),
  {
    name: 'a revert to a harmless change ends our pause',
    objects: held('harmless', { hold: marker('both') }),
    verdict: 'planned ChangePasses',
    writes: writes({ ...PASSES, hold: null }, false),
  },
  {
    name: 'our pause ends when nothing is pending',
    objects: held('start'),
    verdict: 'planned HoldReleased',
    writes: writes({ hold: null }, false),
  },
  ...[{ window: OPEN }, { 'open-until': '2026-06-01T15:00:00+02:00', freeze: '2026-06-01' }].map((setting) => ({
    name: `with ${JSON.stringify(setting)}, our pause is lifted until the end`,
    objects: held('reboot', setting),
    verdict: 'planned WindowOpened',
    says: ['open until Mon 1 Jun, 15:00 Europe/Berlin', '2 nodes will drain and reboot'],
    writes: writes({ 'starts-until': END, hold: null }, false),
  })),
  {
    name: 'a freeze keeps the window closed',
    objects: held('reboot', { window: OPEN, freeze: '2026-05-20..2026-06-01' }),
    ...waits,
    says: ['on Mon 8 Jun'],
  },
  {
    name: 'a manual window has no date',
    objects: held('reboot', { window: 'manual' }),
    ...waits,
    says: ['only once someone opens'],
  },
  {
    name: 'at its end the pool is paused again, and a node that has started is not counted',
    objects: [...windowed('reboot'), sentTo('shop-0', 'reboot')],
    verdict: PAUSES,
    says: ['1 node reboots on'],
    writes: pauses('reboot'),
  },
  {
    name: 'there is no pause if every node has started',
    objects: [...windowed('reboot'), sentTo('shop-0', 'reboot'), sentTo('shop-1', 'reboot')],
    verdict: 'unchanged WindowClosed',
  },
  {
    name: 'a foreign unpause is undone, and named',
    objects: windowed('reboot', { hold: marker('reboot') }, { manager: 'compliance-operator' }),
    verdict: 'planned PauseRestored',
    says: ['compliance-operator unpaused', 'poolwarden window open shop --for 2h'],
    writes: pauses('reboot'),
  },
  {
    name: "an administrator's pause is never lifted",
    objects: windowed('reboot', { window: OPEN, 'starts-until': END }, { paused: true, manager: 'oc' }),
    ...stays,
  },
  {
    name: "an administrator's pause is never claimed",
    objects: windowed('reboot', {}, { paused: true, manager: 'oc' }),
    ...waits,
    says: ['if someone has unpaused the pool'],
  },
  {
    name: 'our pause stays while SR-IOV drains',
    objects: held('reboot', { window: OPEN, 'starts-until': END, [SRIOV]: 'Paused' }),
    ...stays,
    says: ['SR-IOV'],
  },
  {
    name: 'a wait that holds up SR-IOV says so',
    objects: held('reboot', { [SRIOV]: 'Idle' }),
    ...waits,
    says: ['SR-IOV operator drains no node'],
  },
  {
    name: 'a wait that keeps a pull secret and a CA from the nodes says so',
    objects: [
      ...held('reboot'),
      renderedConfig(configs.reboot, [
        file('/var/lib/kubelet/config.json', 'x'),
        file('/etc/pki/ca-trust/source/anchors/a.crt', 'x'),
      ]),
    ],
    ...waits,
    says: ['new pull secret', 'new CA certificate'],
  },
  {
    name: 'a patch release waits like any other change',
    objects: [...held('both', { hold: marker('reboot') }), upgraded('4.20.2')],
    verdict: PAUSES,
    says: ['upgrade to 4.20.2'],
    writes: writes({ hold: marker('both', '4.20.2') }),
  },
  {
    name: 'a new minor release keeps an open window closed',
    objects: [...held('both', { window: OPEN }), upgraded('4.21.0')],
    verdict: 'blocked ReleaseChanged',
  },
  {
    name: 'a foreign unpause does not make Poolwarden forget the new minor release',
    objects: [...windowed('both', { window: OPEN, hold: marker('reboot') }, { manager: 'argocd' }), upgraded('4.21.0')],
    verdict: 'blocked ReleaseChanged',
    writes: pauses('both'),
  },
  {
    name: 'a person can open the window for a new minor release',
    objects: [...held('both', { 'open-until': END }), upgraded('4.21.0')],
    verdict: 'planned WindowOpened',
    writes: writes({ 'starts-until': END, hold: null }, false),
  },
  ...[
    { window: 'Mon 13:00-15:00' },
    { window: OPEN, freeze: 'June' },
    { window: OPEN, 'open-until': 'now' },
    { window: OPEN, frezee: '2026-06-01' },
  ].map((setting) => ({
    name: `${JSON.stringify(setting)} cannot be read, and so means closed`,
    objects: windowed('reboot', { ...setting, 'starts-until': END }),
    verdict: 'blocked WindowUnreadable',
    writes: pauses('reboot', { 'starts-until': LONG_AGO }),
  })),
  {
    name: 'a mistyped name is no consent, and is reported',
    objects: windowed('reboot', { window: null, 'starts-until': null, windows: CLOSED }),
    verdict: 'blocked WindowUnreadable',
  },
  {
    name: 'a freeze alone holds, in UTC',
    objects: windowed('harmless', { window: null, 'starts-until': null, freeze: '2026-06-01' }),
    verdict: PAUSES,
    says: ['on Tue 2 Jun, from 00:00 UTC'],
    writes: pauses('harmless', { 'starts-until': LONG_AGO }),
  },
  ...guard.map(({ kind }) => ({
    name: `without the ${kind}, nothing is promised and nothing is written`,
    objects: windowed('reboot').filter((object) => object.kind !== kind),
    verdict: 'blocked WindowNotPossible',
  })),
  {
    name: 'a guard that only warns is no guard',
    objects: [...windowed('reboot'), merge(guard[1], { spec: { validationActions: ['Warn'] } })],
    verdict: 'blocked WindowNotPossible',
  },
  {
    name: 'the control plane gets no window',
    key: 'master',
    objects: [
      ...windowed('start'),
      merge(pool('master', configs.start), { metadata: { annotations: prefixed({ window: CLOSED }) } }),
    ],
    verdict: 'blocked WindowNotPossible',
  },
  {
    name: 'observe mode needs no guard to say what it would hold',
    env: { MODE: 'observe' },
    objects: [...shop.objects, windowedPool('reboot', { 'starts-until': null })],
    verdict: PAUSES,
    writes: pauses('reboot', { 'starts-until': LONG_AGO }),
  },
  {
    name: 'observe mode beside the guard would keep the window closed',
    env: { MODE: 'observe' },
    objects: windowed('reboot'),
    verdict: 'blocked HoldStranded',
  },
  {
    name: 'an ignored pool is left alone',
    objects: windowed('reboot', { ignore: 'true' }),
    verdict: 'unchanged Ignored',
  },
  {
    name: 'removing the window ends our pause',
    objects: held('reboot', { window: null }),
    verdict: 'planned HoldReleased',
    writes: writes({ 'starts-until': null, hold: null }, false),
  },
  {
    name: 'removing the window does not end our pause in an EUS upgrade',
    objects: [...held('both', { window: null }), upgraded('4.21.0')],
    verdict: 'planned GuardUpdated',
    writes: writes({ 'starts-until': null }),
  },
  {
    name: 'an open window waits for the image',
    objects: [...held('reboot', { ...HOLD, window: OPEN, 'starts-until': END }), ...building],
    ...stays,
    says: ['image is ready'],
  },
  { name: 'a ready image waits for the window', objects: [...held('reboot', HOLD), ...built], ...waits },
  {
    name: 'the image and the window release together',
    objects: [...held('reboot', { ...HOLD, window: OPEN, 'starts-until': END }), ...built],
    verdict: 'planned HoldReleased',
    writes: writes({ hold: null }, false),
  },
]);

test('the rule rollout leaves the pause of a pool with a window alone', async () => {
  const [{ writes: planned }] = await planWith(clusterOf([...held('reboot', HOLD), ...built]), rollout, 'shop');
  expect(planned.flatMap(({ changes }) => changes.map(({ label }) => label))).toEqual([
    'annotation poolwarden.dev/rollout',
  ]);
});

test('an opening gets an Event only if a change is waiting, and a fight over the pause ends', async () => {
  const { cluster, clock, run } = engineBench(maintenanceWindow, windowed('start', { window: OPEN }));
  expect([await run(), cluster.events]).toEqual(['changed GuardUpdated', []]);
  clock.jump(2 * 3_600_000);
  const outcomes = [];
  for (let round = 0; round < 6; round++) {
    cluster.put({ ...shop.pool, spec: { paused: false, configuration: { name: configs.reboot } } });
    outcomes.push(await run());
  }
  expect(outcomes).toEqual([
    'changed PausedForWindow',
    ...Array(4).fill('changed PauseRestored'),
    'blocked BudgetSpent',
  ]);
  clock.jump(7 * 24 * 3_600_000 - 2 * 3_600_000);
  expect([await run(), cluster.events.at(-1).reason]).toEqual(['changed WindowOpened', 'WindowOpened']);
});

test.each([
  ['a waiting reboot stays paused', held('reboot'), 'blocked HoldStranded', []],
  [
    'a reboot stays paused although the window is open',
    held('reboot', { window: 'daily 0:00-24:00 UTC' }),
    'blocked HoldStranded',
    [],
  ],
  [
    'a reboot that only the guard holds is paused',
    windowed('reboot', { window: 'manual' }),
    'blocked HoldStranded',
    [true],
  ],
  [
    'a reboot is paused if the guard has not heard that the window is open',
    windowed('reboot', { window: OPEN }),
    'blocked HoldStranded',
    [true],
  ],
  [
    'a rollout in its window goes on',
    windowed('reboot', { window: OPEN, 'starts-until': END }),
    'planned Removed',
    [undefined],
  ],
  ['a pool with nothing pending is unpaused', held('start'), 'planned Removed', [false]],
  [
    "an administrator's pause stays",
    windowed('reboot', {}, { paused: true, manager: 'oc' }),
    'planned Removed',
    [undefined],
  ],
])('at cleanup, %s', async (_, objects, wanted, pausing) => {
  const [{ rule }] = cleanupRoutes([maintenanceWindow]);
  const [{ outcome, reason, message, writes: planned }] = await planWith(clusterOf(objects), rule);
  expect([`${outcome} ${reason}`, planned.map(({ patch }) => patch.spec?.paused)]).toEqual([wanted, pausing]);
  expect(/2 nodes will drain and reboot.*oc patch/.test(message)).toBe(outcome === 'blocked');
});

test.each([
  [maintenanceWindow, {}],
  [rollout, { window: null, 'starts-until': null }],
])('the cleanup of $0.name does not unpause a pool that SR-IOV drains', async (rule, annotations) => {
  const objects = held('start', { [SRIOV]: 'Paused', ...annotations });
  expect(await planWith(clusterOf(objects), cleanupRoutes([rule])[0].rule)).toMatchObject([
    { outcome: 'blocked', message: expect.stringContaining('SR-IOV'), writes: [] },
  ]);
});

const broken = () => Promise.reject(refusal(500));
const OPEN_NOW = { window: OPEN, 'starts-until': END };
const stateOf = ({ metadata, spec }) => [metadata.annotations['poolwarden.dev/starts-until'], spec.paused];

test.each(['get', 'swap'])('while the ledger fails to %s, a window closes, and does not open', async (verb) => {
  const bench = engineBench(maintenanceWindow, windowed('reboot', { ...OPEN_NOW, freeze: '2026-06-01' }));
  bench.store[verb] = broken;
  await bench.run({ name: 'shop' });
  expect(stateOf(bench.cluster.find('MachineConfigPool', 'shop'))).toEqual([LONG_AGO, true]);
  bench.cluster.put({ ...shop.pool, spec: {}, metadata: { name: 'shop', annotations: prefixed({ freeze: null }) } });
  expect(await bench.run({ name: 'shop' })).toBe('failed ApiError');
  expect(stateOf(bench.cluster.find('MachineConfigPool', 'shop'))).toEqual([LONG_AGO, true]);
});

test('while the nodes cannot be read, a freeze still closes the guard', async () => {
  const { cluster, run } = engineBench(maintenanceWindow, windowed('reboot', { ...OPEN_NOW, freeze: '2026-06-01' }));
  const { list } = cluster;
  cluster.list = (kind, ...rest) => (kind.plural === 'nodes' ? broken() : list(kind, ...rest));
  expect(await run({ name: 'shop' })).toBe('failed ApiError');
  expect(stateOf(cluster.find('MachineConfigPool', 'shop'))).toEqual([LONG_AGO, false]);
});

test('no budget refuses the closing of the guard', async () => {
  const { cluster, run } = engineBench(maintenanceWindow, windowed('start'));
  for (let round = 0; round < 8; round++) {
    cluster.put({ ...shop.pool, metadata: { name: 'shop', annotations: prefixed({ 'starts-until': END }) } });
    expect(await run()).toBe('changed GuardUpdated');
  }
});
