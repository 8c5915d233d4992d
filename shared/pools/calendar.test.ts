import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { exitCodeOf } from '../../cli/commands/what-if.ts';
import { calendarAsText, calendarJson } from '../../cli/gates/calendar.ts';
import { fleetAsText } from '../../cli/pools/fleet.ts';
import { asText } from '../../cli/pools/text.ts';
import { asMarkdown } from '../../cli/what-if/formats.ts';
import { proposalHeadline, rowOf } from '../../cli/what-if/words.ts';
import { cordoned, renderedConfig } from '../../sandbox/objects/machine-config.ts';
import { clusterOf, merge } from '../../test/support/memory.ts';
import { outlookOf } from '../../test/support/rolling-pool.ts';
import { NOW } from '../../test/support/table.ts';
import { cluster, config, named, newArgument, textFile, whatIfReport, withFiles } from '../../test/support/what-if.ts';
import { CLOSED, guard, held, LONG_AGO, OPEN, prefixed, shop, stamped, windowed } from '../../test/support/window.ts';
import { readPools } from './read-pools.ts';

// What `pools` and `what-if` say of when the nodes start.

beforeEach(() => vi.useFakeTimers({ now: new Date(NOW), toFake: ['Date'] }));
afterEach(() => vi.useRealTimers());

const NO_WINDOW = { window: null, 'starts-until': null };
const flat = (text) => text.replace(/\s+/g, ' ');

test.each([
  ['nothing pending', windowed('start'), null],
  ['no window', windowed('reboot', NO_WINDOW), 'now'],
  ['a closed window', held('reboot'), 'Sat 6 Jun 22:00'],
  ['a freeze on the next opening', held('reboot', { freeze: '2026-06-06..2026-06-07' }), 'Sat 13 Jun 22:00 (freeze)'],
  ['a freeze that delays nothing', held('reboot', { freeze: '2026-06-02' }), 'Sat 6 Jun 22:00'],
  ['a manual window', held('reboot', { window: 'manual' }), 'when opened'],
  ['a stop', held('reboot', { stopped: 'x' }), 'stopped'],
  ["someone else's pause", windowed('reboot', {}, { paused: true, manager: 'oc' }), 'paused'],
  ['a canary that may start', windowed('reboot', { ...NO_WINDOW, canary: '1h' }), 'now'],
  [
    'a pool that goes first',
    [
      ...windowed('reboot', { after: 'lab' }),
      merge(shop.pool, { metadata: { name: 'lab' }, spec: { nodeSelector: null } }),
    ],
    'after lab',
  ],
])('with %s, the next node starts: %j', async (_, objects, when) => {
  expect((await outlookOf(objects, { name: 'shop' })).when).toBe(when);
});

test('the table has the time, and no note repeats it', async () => {
  const text = asText({ pools: await readPools(clusterOf(held('reboot')), { context: null }), errors: [] }, false);
  expect(text).toMatch(
    /WHEN +IN THE WAY\n.* reboot +Sat 6 Jun 22:00\n\nNote +The times in the table are in Europe\/Berlin\.\n/,
  );
  expect(text).not.toContain('2 nodes reboot');
});

test('a rollout that needs two windows is not said to end in the first', async () => {
  const { warnings, windowsNeeded } = await outlookOf(held('reboot'), { minutesPerNode: 400 });
  expect([windowsNeeded, warnings[0].message]).toEqual([
    2,
    'In pool shop, 2 nodes reboot over 2 windows, starting on Sat 6 Jun, from 22:00 Europe/Berlin.',
  ]);
});

test('the estimate includes the soak, which can push the other nodes into the next window', async () => {
  const { minutes, windowsNeeded } = await outlookOf(held('reboot', { canary: '8h' }), { minutesPerNode: 10 });
  expect([minutes, windowsNeeded]).toEqual([500, 2]);
});

test('across a fleet, a row has the worst problem, and a note names its cluster', async () => {
  const pools = await readPools(clusterOf([...held('reboot'), stamped(cordoned(shop.nodes[0]))]), { context: 'east' });
  expect(flat(fleetAsText({ pools, errors: [] }, undefined))).toMatch(
    /east paused shop: shop-0 is cordoned, and will block the reboots of Sat 6 Jun, 22:00 Note east: In pool shop/,
  );
});

test.each([
  ['eus-4.22', '4.20.1', {}, true],
  ['eus-4.22', '4.21.3', {}, true],
  ['eus-4.22', '4.22.0', {}, false],
  ['eus-4.20', '4.20.1', {}, false],
  ['stable-4.22', '4.20.1', {}, false],
  ['eus-4.22', '4.21.3', { stopped: 'EUS' }, false],
])(
  'on channel %s, with a target of %s and %j, a window risks the odd release: %s',
  async (channel, version, more, warns) => {
    const clusterVersion = {
      ...{ apiVersion: 'config.openshift.io/v1', kind: 'ClusterVersion', metadata: { name: 'version' } },
      ...{ spec: { channel }, status: { desired: { version } } },
    };
    const target = renderedConfig(shop.configs.both, [], { osImageURL: 'new' }, version);
    const { warnings } = await outlookOf([...windowed('both', more), target, clusterVersion]);
    expect(warnings.some(({ message }) => /reboot into 4\.21.*poolwarden stop shop$/.test(message))).toBe(warns);
  },
);

const AT_ONCE = 'A change reaches pool shop at once.';
const HELD = 'None of these is in force for pool shop.';

test.each([
  ['a closed window', {}, true, ''],
  ['a canary', { ...NO_WINDOW, canary: '1h' }, true, ''],
  ['nothing', NO_WINDOW, false, AT_ONCE],
  ['an endless window', { window: 'daily 00:00-24:00 UTC', 'starts-until': '2028-01-01T00:00:00Z' }, false, AT_ONCE],
  ['a closed window that the guard takes for open', { 'starts-until': '2026-06-01T13:00:00Z' }, false, HELD],
  ['only a freeze', { window: null, freeze: '2026-06-01' }, false, HELD],
  ['only a stop', { ...NO_WINDOW, stopped: 'INC42' }, false, HELD],
])('window list, for a pool with %s', async (_, annotations, isProtected, sentence) => {
  const report = { pools: await readPools(clusterOf(windowed('start', annotations)), { context: null }), errors: [] };
  expect(calendarJson(report).pools[0].protected).toBe(isProtected);
  expect(flat(calendarAsText(report, false).split('\n\n')[0])).toBe(
    `A window, a canary or another pool protects ${Number(isProtected)} of 1 pool. ${sentence}`.trim(),
  );
});

const annotated = (name, annotations) =>
  merge(named(cluster, name), { metadata: { annotations: prefixed(annotations) } });
// Pool cnf inherits the configs of pool worker, so it needs the same annotations.
const withWorker = (annotations) => [
  ...guard,
  ...cluster,
  ...['worker', 'cnf'].map((name) => annotated(name, { 'starts-until': LONG_AGO, ...annotations })),
];
const ofMaster = config('60-master', { kernelArguments: ['audit=1'] }, 'master');

test('what-if leads with the pools that reboot at once, and its Markdown says when and for how long', async () => {
  const report = await whatIfReport(withWorker({ window: CLOSED }), [newArgument, ofMaster], { minutesPerNode: 20 });
  expect(proposalHeadline(report)).toMatch(
    /^This change reboots the nodes of pool master at once, and those of pools cnf, worker later\./,
  );
  expect(report.pools.map((pool) => rowOf(pool)[2])).toEqual(['Sat 6 Jun 22:00', 'on merge', 'Sat 6 Jun 22:00']);
  expect(asMarkdown(report)).toContain('about 40 minutes, for 2 batches, in 1 maintenance window');
});

test.each([
  ['a reboot with a closed window', withWorker({ window: CLOSED }), [newArgument], 0],
  [
    'a reboot in an open window',
    withWorker({ window: OPEN, 'starts-until': '2026-06-01T13:00:00Z' }),
    [newArgument],
    0,
  ],
  ['a harmless change with no window', cluster, [config('60-free', withFiles(textFile('/etc/free')))], 0],
  ['a reboot with no window', cluster, [newArgument], 1],
  ['a reboot of a custom pool too', withWorker({ window: CLOSED }).slice(0, -1), [newArgument], 1],
  ['a reboot of the control plane too', withWorker({ window: CLOSED }), [newArgument, ofMaster], 1],
  ['a reboot with only a freeze', withWorker({ freeze: '2026-06-01' }), [newArgument], 1],
  [
    'a reboot with a window that never closes',
    withWorker({ window: 'daily 00:00-24:00 UTC', 'starts-until': '2028-01-01T00:00:00Z' }),
    [newArgument],
    1,
  ],
  ['a reboot with an ignored window', withWorker({ window: CLOSED, ignore: 'true' }), [newArgument], 1],
  ['a reboot with a window but no guard', withWorker({ window: CLOSED }).slice(guard.length), [newArgument], 1],
  [
    'a reboot that brings its window along',
    [...guard, ...cluster],
    [newArgument, annotated('worker', { window: CLOSED })],
    1,
  ],
])('--fail-on unscheduled, for %s', async (_, objects, proposal, code) => {
  expect(exitCodeOf(await whatIfReport(objects, proposal), 'unscheduled')).toBe(code);
});
