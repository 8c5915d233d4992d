import { expect, test } from 'vitest';
import { engineBench, refusal } from '../../test/support/engine-bench.ts';
import { configMap, configOwner, OWNER } from '../../test/support/owner-rule.ts';
import { ConfigMaps, Namespaces } from '../openshift/core.ts';
import { noWrites } from './plan.ts';
import { lookAgainIn, verdictsFor } from './verdict.ts';

const notYet = verdictsFor({ NotYet: 'transient' })('NotYet', 'The ConfigMap is not ready.');
const event = { resource: ConfigMaps, namespace: 'team', name: 'a' };
const ready = configMap('team/a', { ready: 'yes' });

/** A rule that waits for the annotation `ready`, and meanwhile asks for a look every `ms`. */
function waiting(ms, objects = [configMap('team/a')]) {
  const plan = (snapshot) =>
    snapshot.object.metadata.annotations.ready ? configOwner.plan(snapshot) : noWrites(lookAgainIn(ms, notYet));
  const bench = engineBench({ ...configOwner, plan }, objects);
  return { ...bench, looks: () => bench.logged.filter(({ trigger }) => trigger === 'look-again').length };
}

test('the event is answered first, and a later look makes the write', async () => {
  const { engine, cluster, clock, looks } = waiting(500);
  expect([(await engine.handleEvent(event)).results[0].reason, looks()]).toEqual(['NotYet', 0]);
  await clock.advance(1200);
  cluster.put(ready);
  await clock.advance(300);
  expect([cluster.objects[0].metadata.annotations[OWNER], looks(), clock.timers.size]).toEqual(['nobody', 3, 0]);
});

test.each([
  [500, 90],
  [0, 180],
  [30_000, 1],
  [46_000, 0],
])('asking for a look every %i ms gives %i looks in the 45 s, and none later', async (ms, count) => {
  const { engine, clock, looks } = waiting(ms);
  await engine.handleEvent(event);
  await clock.advance(120_000);
  expect([looks(), clock.timers.size]).toEqual([count, 0]);
});

test('events for one key share a timer, and each starts the 45 s anew', async () => {
  const { engine, clock, looks } = waiting(10_000);
  for (let count = 0; count < 20; count++) await engine.handleEvent(event);
  expect(clock.timers.size).toBe(1);
  await clock.advance(35_000);
  await engine.handleEvent(event);
  await clock.advance(120_000);
  expect(looks()).toBe(3 + 4);
});

test('an event that ends the wait drops the timer', async () => {
  const { engine, cluster, clock } = waiting(10_000);
  await engine.handleEvent(event);
  cluster.put(ready);
  await engine.handleEvent(event);
  expect(clock.timers.size).toBe(0);
});

test('a look that fails is made again', async () => {
  const { engine, cluster, clock } = waiting(500);
  await engine.handleEvent(event);
  cluster.put(ready);
  cluster.beforeWrite = () => cluster.received.length === 1 && Promise.reject(refusal(503));
  await clock.advance(2500);
  expect([cluster.received.length, cluster.objects[0].metadata.annotations[OWNER]]).toEqual([2, 'nobody']);
});

test('at most 256 keys wait for a look, and the log names the others', async () => {
  const { engine, clock, logged } = waiting(
    500,
    Array.from({ length: 258 }, (_, n) => configMap(`team/a${n}`)),
  );
  await engine.sweep('any');
  expect([
    clock.timers.size,
    logged.filter(({ msg }) => msg.startsWith('too many objects are waiting')).length,
  ]).toEqual([256, 2]);
});

test('stopping drops the timers, also that of a run still under way', async () => {
  const { engine, clock } = waiting(500);
  await engine.handleEvent(event);
  const underWay = engine.handleEvent(event);
  engine.stopLookingAgain();
  await underWay;
  expect(clock.timers.size).toBe(0);
});

test('a dry run asks for no look, which would write', async () => {
  const { run, clock } = waiting(500);
  expect([await run({ dryRun: true }), clock.timers.size]).toEqual(['waiting NotYet', 0]);
});

test('a look that had to queue for longer than the 45 s is dropped', async () => {
  const { engine, cluster, clock, looks } = waiting(
    500,
    Array.from({ length: 20 }, (_, n) => configMap(`team/a${n}`)),
  );
  await engine.sweep('any');
  const { get } = cluster;
  cluster.get = (...args) => new Promise((resolve) => clock.after(50_000, () => resolve(get(...args))));
  await clock.advance(600_000);
  expect([looks(), clock.timers.size]).toEqual([6, 0]);
});

test('while the awaited object stays the same, the key is run only every ten seconds, and at once when it changes', async () => {
  const gate = (annotations) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'team', annotations } });
  const seen = () => Namespaces.schema.parse(cluster.find('Namespace', 'team'));
  const plan = (snapshot) =>
    seen().metadata.annotations.open
      ? configOwner.plan(snapshot)
      : noWrites(lookAgainIn(500, notYet, { kind: Namespaces, name: 'team', seen: seen() }));
  const { engine, cluster, clock, logged } = engineBench({ ...configOwner, plan }, [configMap('team/a'), gate({})]);
  const looks = () => logged.filter(({ trigger }) => trigger === 'look-again').length;
  await engine.handleEvent(event);
  await clock.advance(25_000);
  expect(looks()).toBe(3);
  cluster.put(gate({ open: 'yes' }));
  await clock.advance(500);
  expect([cluster.find('ConfigMap', 'a', 'team').metadata.annotations[OWNER], clock.timers.size]).toEqual([
    'nobody',
    0,
  ]);
});
