import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { cordoned, imageNamed, osBuild, osConfig, renderedConfig } from '../../sandbox/objects/machine-config.ts';
import { afterWrites, clusterOf, planWith } from '../../test/support/memory.ts';
import { SEEDED } from '../../test/support/property.ts';
import { outlookOf } from '../../test/support/rolling-pool.ts';
import { NOW } from '../../test/support/table.ts';
import { config, whatIfReport } from '../../test/support/what-if.ts';
import { CLOSED, LONG_AGO, marker, OPEN, shop, windowed } from '../../test/support/window.ts';
import { cleanupRoutes } from '../engine/cleanup.ts';
import { Pools } from '../openshift/pools.ts';
import { poolHealth } from '../rules/pool-health/index.ts';
import { rollout } from '../rules/rollout/index.ts';
import { maintenanceWindow } from '../rules/window/index.ts';
import { windowReadingOf } from '../status/pools.ts';

// The rules write the decision. Each view must then tell what the pool's annotations and its pause really do.

beforeEach(() => vi.useFakeTimers({ now: new Date(NOW), toFake: ['Date'] }));
afterEach(() => vi.useRealTimers());

const rarely = (...values) => fc.oneof({ weight: 4, arbitrary: fc.constant(null) }, fc.constantFrom(...values));
const pools = fc.record({
  step: fc.constantFrom('harmless', 'reboot', 'both'),
  pausedBy: fc.constantFrom(undefined, 'poolwarden', 'oc'),
  isUpgrade: fc.boolean(),
  isBuilding: rarely(true),
  annotations: fc.record({
    window: fc.constantFrom(CLOSED, OPEN, OPEN, 'manual', 'Caturday', null),
    'starts-until': fc.constantFrom(LONG_AGO, '2026-06-01T13:00:00Z'),
    freeze: rarely('2026-06-01', '2026-06-06'),
    'open-until': rarely('2026-06-01T14:00:00Z', '2026-05-01T00:00:00Z'),
    'window-holds': rarely('all'),
    stopped: rarely('INC42'),
    ignore: rarely('true', 'yes', 'false'),
    'sriovnetwork.openshift.io/state': rarely('Paused', 'Idle'),
  }),
});

function objectsOf({ step, pausedBy, isUpgrade, isBuilding, annotations }) {
  const ofPause = pausedBy === 'poolwarden' ? { hold: marker(step) } : {};
  const ofImage = isBuilding ? { 'hold-until-image-ready': 'true' } : {};
  return [
    ...windowed(step, { ...annotations, ...ofPause, ...ofImage }, { paused: !!pausedBy, manager: pausedBy }),
    ...(isUpgrade ? [renderedConfig(shop.configs.both, [], { osImageURL: 'new' }, '4.21.0')] : []),
    ...(isBuilding ? [osConfig('shop', imageNamed('old')), osBuild('b', 'shop', shop.configs[step], 'Building')] : []),
  ];
}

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

test('every view agrees with what the rules have written', async () => {
  const seen = new Set();
  const property = fc.asyncProperty(pools, async (drawn) => {
    const before = await outlookOf(objectsOf(drawn));
    const { objects, results, pool } = await afterRules(objectsOf(drawn), [
      ...[maintenanceWindow, rollout, maintenanceWindow, rollout, maintenanceWindow],
    ]);
    expect(results.slice(0, 2).flatMap(({ writes }) => writes)).toEqual([]);
    const isHeld = !!pool.spec.paused || isRefused(pool) || !!drawn.annotations.stopped;

    const { gate, window, warnings } = await outlookOf(objects);
    for (const name of gate.heldBy) seen.add(name);
    expect(gate.heldBy.length > 0).toBe(isHeld || !!drawn.isBuilding);
    expect(gate.heldBy.includes('window')).toBe(isRefused(pool));
    expect([before.window, before.gate.heldBy.length > 0]).toEqual([window, gate.heldBy.length > 0]);
    expect(warnings.map(({ reason }) => reason)).not.toContain('WindowNotEnforced');

    const [proposed] = (await whatIfReport(objects, [config('50-of-another-pool', {}, 'other')])).pools;
    expect([proposed.gate, proposed.window, proposed.startsPending]).toEqual([gate, window, false]);

    const reading = windowReadingOf(Pools.schema.parse(pool), { results }, new Date());
    expect(reading?.open).toBe(window?.open);
    expect(reading?.opensAt).toBe(window?.opensAt);

    const [health] = await planWith(clusterOf([...objects, cordoned(shop.nodes[0])]), poolHealth, 'shop');
    if (!['true', 'yes'].includes(drawn.annotations.ignore)) expect(health.reason === 'AwaitingCapacity').toBe(!isHeld);

    const cleaners = cleanupRoutes([maintenanceWindow, rollout]).map(({ rule }) => rule);
    const isWritable = !['true', 'yes'].includes(drawn.annotations.ignore);
    if (isWritable && (isRefused(pool) || drawn.annotations.stopped))
      expect((await afterRules(objects, cleaners)).pool.spec.paused).toBe(true);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 200 });
  expect([...seen].sort()).toEqual(['image', 'pause', 'release', 'sriov', 'stop', 'window']);
});
