import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { metricsOf } from '../../cli/commands/exporter.ts';
import { exitCodeOf } from '../../cli/commands/what-if.ts';
import { cordoned, poolNode } from '../../sandbox/objects/machine-config.ts';
import { clusterOf, merge, planWith } from '../../test/support/memory.ts';
import { outlookOf } from '../../test/support/rolling-pool.ts';
import { NOW } from '../../test/support/table.ts';
import {
  cluster,
  config,
  named,
  newArgument,
  textFile,
  whatIf,
  whatIfReport,
  withFiles,
} from '../../test/support/what-if.ts';
import {
  CLOSED,
  guard,
  held,
  LONG_AGO,
  OPEN,
  prefixed,
  shop,
  windowed,
  windowedPool,
} from '../../test/support/window.ts';
import { Pools } from '../openshift/pools.ts';
import { mentions } from '../rollouts/remark.ts';
import { poolHealth } from '../rules/pool-health/index.ts';
import { windowReadingOf } from '../status/pools.ts';

// What `pools`, `what-if`, `pool-health` and the metrics say of a window.

beforeEach(() => vi.useFakeTimers({ now: new Date(NOW), toFake: ['Date'] }));
afterEach(() => vi.useRealTimers());

const SATURDAY = { open: false, opensAt: '2026-06-06T20:00:00Z', closesAt: '2026-06-07T02:00:00Z' };
const OPEN_NOW = { open: true, opensAt: null, closesAt: '2026-06-01T13:00:00Z' };
const reasonsOf = ({ blockers, warnings }) => [...blockers, ...warnings].map(({ reason }) => reason);

test.each([
  ['has none', shop.objects, null, 'updated', []],
  ['holds a reboot', held('reboot'), SATURDAY, 'paused', ['AwaitingWindow']],
  ['lets a change pass', windowed('harmless'), SATURDAY, 'updating', ['ChangePasses']],
  ['is new', windowed('start', { 'starts-until': null }), SATURDAY, 'updated', ['WindowNotEnforced']],
  [
    'is open',
    windowed('reboot', { window: OPEN, 'starts-until': OPEN_NOW.closesAt }),
    OPEN_NOW,
    'updating',
    ['WindowOpen'],
  ],
  [
    'cannot be read',
    held('reboot', { window: 'x' }),
    { open: false, opensAt: null, closesAt: null },
    'stalled',
    ['WindowUnreadable', 'AwaitingWindow'],
  ],
  [
    'is due, and not opened yet',
    held('reboot', { window: OPEN }),
    OPEN_NOW,
    'paused',
    ['WindowNotEnforced', 'PauseStays', 'WindowOpen'],
  ],
  [
    'still lets a target pass in a new freeze',
    windowed('harmless', { freeze: '2026-06-01', passing: shop.configs.harmless }),
    SATURDAY,
    'updating',
    ['WindowNotEnforced', 'AwaitingWindow'],
  ],
  [
    'cannot open, because ignore is mistyped',
    held('reboot', { ignore: 'yes' }),
    { open: false, opensAt: null, closesAt: null },
    'paused',
    ['HoldStranded', 'AwaitingWindow'],
  ],
  ['has no guard', [...shop.objects, windowedPool('reboot')], null, 'updating', ['WindowNotPossible']],
  ['is ignored', windowed('reboot', { ignore: 'true' }), null, 'updating', ['WindowNotPossible']],
])('pools, for a window that %s', async (_, objects, window, state, reasons) => {
  const outlook = await outlookOf(objects);
  expect([outlook.window, outlook.state, reasonsOf(outlook)]).toEqual([window, state, reasons]);
});

test('pools --at judges the window as of that time', async () => {
  const { window } = await outlookOf(held('reboot'), { at: new Date('2026-06-06T21:00:00Z') });
  expect(window).toEqual({ ...SATURDAY, open: true, opensAt: null });
});

test.each([
  ['our pause', held('reboot'), 'NotStalled', 'nothing'],
  [
    "the guard's refusal, even with a cordoned node",
    [...windowed('reboot'), cordoned(shop.nodes[0])],
    'NotStalled',
    'nothing',
  ],
  [
    'a Degraded node',
    [...held('reboot'), poolNode('shop-0', ['shop'], shop.configs.start, { state: 'Degraded' })],
    'NodeDegraded',
    'poolwarden window open shop',
  ],
])('pool-health, for %s', async (_, objects, reason, words) => {
  expect(await planWith(clusterOf(objects), poolHealth, 'shop')).toMatchObject([
    { reason, message: expect.stringContaining(words) },
  ]);
});

test('the metrics tell whether it is open, when it opens, and since when a change waits', async () => {
  const window = windowReadingOf(Pools.schema.parse(held('reboot').at(-1)), { results: [] }, new Date());
  const status = { healthy: true, functions: [], sources: [], results: [], unsweptRules: [], unknown: [] };
  const page = await metricsOf({ status, pools: [{ name: 'shop', cost: 'reboot', window }] }).metrics();
  expect(page.match(/^poolwarden_pool_window.*/gm)).toEqual([
    'poolwarden_pool_window_open{pool="shop"} 0',
    'poolwarden_pool_window_held{pool="shop"} 1',
    `poolwarden_pool_window_next_opening_timestamp_seconds{pool="shop"} ${Date.parse(SATURDAY.opensAt) / 1000}`,
    `poolwarden_pool_window_waiting_since_timestamp_seconds{pool="shop"} ${Date.parse('2026-01-05T09:00:00Z') / 1000}`,
  ]);
});

const annotated = (pool, annotations) => merge(pool, { metadata: { annotations: prefixed(annotations) } });
const withWindow = [
  ...guard,
  ...cluster,
  annotated(named(cluster, 'worker'), { window: CLOSED, 'starts-until': LONG_AGO }),
];

test.each([
  [newArgument, 'In pool worker, 2 nodes reboot on Sat 6 Jun, from 22:00 Europe/Berlin.'],
  [config('60-free', withFiles(textFile('/etc/free'))), 'In pool worker, the change passes at once'],
])('what-if says when a change rolls out (case %#)', async (change, words) => {
  const { verdict, worker, master } = await whatIf(withWindow, [change]);
  expect([verdict, worker.window, master.window]).toEqual([expect.stringContaining(words), SATURDAY, null]);
});

test.each([
  ['worker', CLOSED, [], false, ['WindowChanged']],
  ['worker', CLOSED, [newArgument], false, ['WindowChanged', 'WindowNotEnforced', 'AwaitingWindow']],
  ['worker', 'Sat 22:00-04:00', [], true, ['WindowUnreadable']],
  ['master', CLOSED, [], true, ['WindowNotPossible']],
])('what-if judges a proposed window for %s: %s', async (name, window, more, fails, reasons) => {
  const report = await whatIf([...guard, ...cluster], [annotated(named(cluster, name), { window }), ...more]);
  expect([report.fails, reasonsOf(report[name])]).toEqual([fails, reasons]);
});

test('what-if blocks a window whose name is mistyped', async () => {
  const report = await whatIf([...guard, ...cluster], [annotated(named(cluster, 'worker'), { windw: CLOSED })]);
  expect([report.fails, reasonsOf(report.worker)]).toEqual([true, ['WindowUnreadable']]);
});

const inGit = (annotations, spec = {}) => merge(annotated(shop.pool, annotations), { spec: { paused: null, ...spec } });
test.each([
  ['removing the window', inGit({}), 1],
  ['a window that is open now', inGit({ window: OPEN }), 1],
  ['another closed window', inGit({ window: 'Sun 22:00-04:00 UTC' }), 0],
  ['an unpause, which the guard makes harmless', inGit({ window: CLOSED }, { paused: false }), 0],
  ['an unpause of an ignored pool', inGit({ window: CLOSED, ignore: 'true' }, { paused: false }), 1],
])('with a reboot waiting, the gate judges %s', async (_, proposed, code) => {
  const report = await whatIfReport(held('reboot'), [proposed], { base: [inGit({ window: CLOSED })] });
  expect([exitCodeOf(report, 'reboot'), mentions(report.pools[0].remarks, 'StartsPending')]).toEqual([
    code,
    code === 1,
  ]);
});

test.each([{ ignore: 'yes' }, { ignor: 'true' }])('pools promises no reboot that %j prevents', async (annotations) => {
  const { gate, warnings } = await outlookOf(held('reboot', annotations));
  expect(gate).toEqual({ heldBy: ['window', 'pause'], startsAt: null });
  expect(warnings.at(-1).message).toContain('only after the annotation poolwarden.dev/ignore is corrected');
});

test('what-if says that a reboot still waits, if the proposal does not touch its pool', async () => {
  const [{ gate, remarks }] = (await whatIfReport(held('reboot'), [config('50-other', {}, 'other')])).pools;
  expect(gate).toEqual({ heldBy: ['window'], startsAt: SATURDAY.opensAt });
  expect([mentions(remarks, 'AwaitingWindow'), mentions(remarks, 'PauseStays')]).toEqual([true, false]);
});
