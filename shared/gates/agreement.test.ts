import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import {
  cordoned,
  imageNamed,
  osBuild,
  osConfig,
  pool as poolNamed,
  renderedConfig,
} from '../../sandbox/objects/machine-config.ts';
import { afterWrites, clusterOf, merge, planWith } from '../../test/support/memory.ts';
import { SEEDED } from '../../test/support/property.ts';
import { outlookOf } from '../../test/support/rolling-pool.ts';
import { NOW } from '../../test/support/table.ts';
import { config, whatIfReport } from '../../test/support/what-if.ts';
import { CLOSED, LONG_AGO, marker, OPEN, prefixed, shop, windowed } from '../../test/support/window.ts';
import { cleanupRoutes } from '../engine/cleanup.ts';
import { Pools } from '../openshift/pools.ts';
import { canary } from '../rules/canary/index.ts';
import { poolHealth } from '../rules/pool-health/index.ts';
import { rollout } from '../rules/rollout/index.ts';
import { maintenanceWindow } from '../rules/window/index.ts';
import { gateReadingOf, windowReadingOf } from '../status/pools.ts';

// The rules write the decision. Each view must then tell what the pool's annotations and its pause really do.

beforeEach(() => vi.useFakeTimers({ now: new Date(NOW), toFake: ['Date'] }));
afterEach(() => vi.useRealTimers());

const rarely = (...values) => fc.oneof({ weight: 4, arbitrary: fc.constant(null) }, fc.constantFrom(...values));
const STAGING = ['after', 'canary'];
const SIGN = { kind: 'device', node: 'shop-0', subject: 'example.com/gpu', lasts: false };
const pools = fc.record({
  step: fc.constantFrom('harmless', 'reboot', 'both'),
  pausedBy: fc.constantFrom(undefined, 'poolwarden', 'oc'),
  isUpgrade: fc.boolean(),
  isBuilding: rarely(true),
  // What the rule `canary` has last seen of this pool, and of the pool that goes first.
  stage: fc.constantFrom('waiting', 'soaking', 'rolling', 'rolling'),
  doubt: rarely(
    { seenAt: LONG_AGO },
    { unreadable: 'No pods.' },
    { signs: [SIGN] },
    { signs: [{ ...SIGN, lasts: true }] },
  ),
  leaderHealthySince: fc.constantFrom(LONG_AGO, NOW),
  annotations: fc.record({
    window: fc.constantFrom(CLOSED, OPEN, OPEN, 'manual', 'Caturday', null),
    'starts-until': fc.constantFrom(LONG_AGO, '2026-06-01T13:00:00Z'),
    freeze: rarely('2026-06-01', '2026-06-06'),
    'open-until': rarely('2026-06-01T14:00:00Z', '2026-05-01T00:00:00Z'),
    'window-holds': rarely('all'),
    canary: fc.constantFrom(null, null, null, '30m', '30m', 'soon'),
    after: rarely('trial', 'trial 1h', 'gone'),
    stopped: rarely('INC42'),
    ignore: rarely('true', 'yes', 'false'),
    'sriovnetwork.openshift.io/state': rarely('Paused', 'Idle'),
  }),
});

const soak = (fields) => JSON.stringify({ since: LONG_AGO, healthySince: NOW, seenAt: NOW, signs: [], ...fields });
const isStaged = ({ annotations }) => !!(annotations.canary || annotations.after);

function leader(healthySince) {
  const annotations = prefixed({ soak: soak({ target: 'trial-1', stage: 'over', node: null, healthySince }) });
  return [merge(poolNamed('trial', 'trial-1', { nodes: 0 }), { metadata: { annotations } }), renderedConfig('trial-1')];
}

function objectsOf(drawn) {
  const { step, pausedBy, isUpgrade, isBuilding, annotations, stage, doubt } = drawn;
  const target = shop.configs[step] + (isBuilding ? `@${imageNamed('old')}` : '');
  const ofSoak = isStaged(drawn) ? { soak: soak({ target, stage, node: 'shop-0', ...doubt }) } : {};
  const ofPause = pausedBy === 'poolwarden' ? { hold: marker(step) } : {};
  const ofImage = isBuilding ? { 'hold-until-image-ready': 'true' } : {};
  return [
    ...windowed(step, { ...annotations, ...ofPause, ...ofImage, ...ofSoak }, { paused: !!pausedBy, manager: pausedBy }),
    ...(annotations.after ? leader(drawn.leaderHealthySince) : []),
    ...(isUpgrade ? [renderedConfig(shop.configs.both, [], { osImageURL: 'new' }, '4.21.0')] : []),
    ...(isBuilding ? [osConfig('shop', imageNamed('old')), osBuild('b', 'shop', shop.configs[step], 'Building')] : []),
  ];
}

/** As when it plans from files, the rule goes by what the pool's annotation says of the nodes' health. */
const canaryByNote = {
  ...canary,
  plan: (snapshot, ...rest) => canary.plan({ ...snapshot, watch: undefined }, ...rest),
};

async function afterRules(start, rules) {
  let objects = start;
  const results = [];
  for (const rule of rules) {
    const [result] = await planWith(clusterOf(objects), rule, 'shop');
    objects = afterWrites(objects, result.writes);
    results.unshift(result);
  }
  return { objects, results, pool: objects.find(({ kind }) => kind === 'MachineConfigPool') };
}

/** A stand-in for the guard, from its description in the manual. */
function isRefused({ metadata: { annotations }, spec }) {
  const of = (name) => annotations[`poolwarden.dev/${name}`];
  const isArmed = (of('window') || of('freeze')) && of('ignore') !== 'true';
  const passes = of('passing') === spec.configuration.name && of('passing-from') === shop.configs.start;
  return !!isArmed && !passes && !(Date.parse(of('starts-until')) > Date.now());
}

/** The same for the permit: "none", "all", or the one node that it names. */
function admitted({ metadata: { annotations }, spec }) {
  const of = (name) => annotations[`poolwarden.dev/${name}`];
  if (!(of('canary') || of('after')) || of('ignore') === 'true') return 'all';
  const [until, target = '', node = 'all'] = of('admits')?.split(' ') ?? [];
  return Date.parse(until) > Date.now() && target.split('@')[0] === spec.configuration.name ? node : 'none';
}

test('every view agrees with what the rules have written', async () => {
  const seen = new Set();
  const property = fc.asyncProperty(pools, async (drawn) => {
    const keeper = isStaged(drawn) ? canaryByNote : maintenanceWindow;
    const before = await outlookOf(objectsOf(drawn));
    const { objects, results, pool } = await afterRules(objectsOf(drawn), [
      ...[keeper, rollout, keeper, rollout, keeper],
    ]);
    expect(results.slice(0, 2).flatMap(({ writes }) => writes)).toEqual([]);
    const isStopped = 'poolwarden.dev/stopped' in pool.metadata.annotations;
    const isHeld = !!pool.spec.paused || isRefused(pool) || isStopped || admitted(pool) === 'none';

    const { gate, window, warnings, canary: stage } = await outlookOf(objects);
    for (const name of gate.heldBy) seen.add(name);
    expect(gate.heldBy.length > 0).toBe(isHeld || admitted(pool) !== 'all' || !!drawn.isBuilding);
    if (admitted(pool) === 'shop-0') expect(stage).toMatchObject({ stage: 'waiting', node: 'shop-0' });
    if (admitted(pool) === 'all') expect(gate.heldBy.filter((name) => STAGING.includes(name))).toEqual([]);
    seen.add(`admits ${admitted(pool)}`);
    expect(gate.heldBy.includes('window')).toBe(isRefused(pool));
    expect([before.window, before.gate.heldBy.length > 0]).toEqual([window, gate.heldBy.length > 0]);
    expect(warnings.map(({ reason }) => reason)).not.toContain('WindowNotEnforced');

    const report = await whatIfReport(objects, [config('50-of-another-pool', {}, 'other')]);
    const proposed = report.pools.find(({ name }) => name === 'shop');
    expect(proposed).toMatchObject({ gate, window, canary: stage, startsPending: false });

    const reading = windowReadingOf(Pools.schema.parse(pool), { results }, new Date());
    expect(reading?.open).toBe(window?.open);
    expect(reading?.opensAt).toBe(window?.opensAt);
    const all = objects.filter(({ kind }) => kind === 'MachineConfigPool').map((each) => Pools.schema.parse(each));
    const exported = gateReadingOf(Pools.schema.parse(pool), all, { functions: [], results }, new Date()).heldBy;
    for (const name of STAGING) expect(exported.includes(name), name).toBe(gate.heldBy.includes(name));

    const [health] = await planWith(clusterOf([...objects, cordoned(shop.nodes[0])]), poolHealth, 'shop');
    if (!['true', 'yes'].includes(drawn.annotations.ignore)) expect(health.reason === 'AwaitingCapacity').toBe(!isHeld);

    const cleaners = cleanupRoutes([maintenanceWindow, rollout]).map(({ rule }) => rule);
    const isWritable = !['true', 'yes'].includes(drawn.annotations.ignore);
    if (isWritable && (isRefused(pool) || isStopped || admitted(pool) !== 'all'))
      expect((await afterRules(objects, cleaners)).pool.spec.paused).toBe(true);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 150 });
  expect([...seen].sort()).toEqual([
    ...['admits all', 'admits none', 'admits shop-0'],
    ...['after', 'canary', 'image', 'pause', 'release', 'sriov', 'stop', 'window'],
  ]);
});
