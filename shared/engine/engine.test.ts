import { expect, test } from 'vitest';
import { engineBench, refusal } from '../../test/support/engine-bench.ts';
import { configMap, configOwner, OWNER } from '../../test/support/owner-rule.ts';
import { HOUR_MS } from '../clock.ts';
import { mergePatch, replaceValue } from '../cluster/planned-writes.ts';
import { keyEntryName } from '../ledger/format.ts';
import { ConfigMaps } from '../openshift/core.ts';
import { noWrites, withWrites } from './plan.ts';
import { commonVerdict } from './verdict.ts';

const bare = configMap('team/a');
const ownerIn = (cluster) => cluster.find('ConfigMap', 'a', 'team').metadata.annotations[OWNER];
const reservationsIn = (store) => store.values().flatMap((entry) => entry.reservations);

test('a write is made once, with one Event and one line in the log', async () => {
  const { run, cluster, logged } = engineBench(configOwner, [bare]);
  expect([await run(), await run(), ownerIn(cluster)]).toEqual(['changed OwnerAdded', 'unchanged HasOwner', 'nobody']);
  expect(cluster.events).toMatchObject([{ type: 'Normal', reason: 'OwnerAdded', metadata: { namespace: 'team' } }]);
  expect(logged[0]).toMatchObject({ key: 'team/a', trigger: 'retry', writes: [{ verb: 'patch', name: 'a' }] });
});

test('a dry run leaves no trace, and observe mode leaves only the ledger', async () => {
  const dry = engineBench(configOwner, [bare]);
  expect([await dry.run({ dryRun: true }), dry.cluster.received, dry.store.values()]).toEqual([
    'planned OwnerAdded',
    [],
    [],
  ]);
  const observing = engineBench(configOwner, [bare], { mode: 'observe' });
  expect([await observing.run({ force: true }), observing.cluster.received]).toEqual(['planned OwnerAdded', []]);
  expect(observing.store.values()).toMatchObject([{ last: { outcome: 'planned' } }]);
});

test.each([
  ['a merge patch', (object) => mergePatch(ConfigMaps, object, { metadata: { annotations: { [OWNER]: 'nobody' } } })],
  ['a JSON patch', (object) => replaceValue(ConfigMaps, object, '/metadata/annotations', { [OWNER]: 'nobody' })],
])("%s does not overwrite somebody's edit made after our read, and costs no budget", async (_, writeFor) => {
  function plan(snapshot) {
    const planned = configOwner.plan(snapshot);
    return planned.steps.length > 0 ? withWrites({ ...planned.steps[0], write: writeFor(snapshot.object) }) : planned;
  }
  const { run, cluster, store } = engineBench({ ...configOwner, plan }, [bare]);
  cluster.beforeWrite = () => cluster.put(configMap('team/a', { [OWNER]: 'them' }));
  expect([await run(), ownerIn(cluster), reservationsIn(store)]).toEqual(['unchanged HasOwner', 'them', []]);
});

test.each([
  [1001, 'unchanged NotApplicable', 0],
  [999, 'changed OwnerAdded', 1],
])('consent that was read %i ms before the write ends as %s', async (ageMs, ending, writes) => {
  // The consent is on another object, so the write's own precondition cannot notice that it was withdrawn.
  const rule = {
    ...configOwner,
    keys: async () => ['team/a'],
    async observe(key, scope) {
      const consent = await scope.reader.get(ConfigMaps, 'consent', { namespace: 'team' });
      if (consent.metadata.annotations.given === 'yes') {
        bench.cluster.put(configMap('team/consent', { given: 'no' }));
        bench.clock.jump(ageMs);
      }
      return { ...(await configOwner.observe(key, scope)), given: consent.metadata.annotations.given };
    },
    plan: (snapshot) =>
      snapshot.given === 'yes' ? configOwner.plan(snapshot) : noWrites(commonVerdict('NotApplicable', 'No consent.')),
  };
  const bench = engineBench(rule, [bare, configMap('team/consent', { given: 'yes' })]);
  expect([await bench.run(), bench.cluster.received.length]).toEqual([ending, writes]);
});

test.each([
  [403, 0, []],
  [422, 0, []],
  [500, 1, ['Warning']],
  [504, 1, ['Warning']],
  [undefined, 1, ['Warning']],
])(
  'a write answered with %s keeps %i reservations, as only a 4xx shows that it did not land',
  async (status, kept, events) => {
    const { run, cluster, store } = engineBench(configOwner, [bare]);
    cluster.beforeWrite = () => Promise.reject(refusal(status));
    expect(await run()).toBe('failed ApiError');
    expect([reservationsIn(store).length, cluster.events.map(({ type }) => type)]).toEqual([kept, events]);
  },
);

test('a write that someone keeps undoing stops after five times, until an hour has passed or a person forces it', async () => {
  const { run, cluster, clock } = engineBench(configOwner, [bare]);
  const undoAndRun = (request?) => cluster.put(configMap('team/a', { [OWNER]: null })) && run(request);
  for (let round = 0; round < 5; round++) expect(await undoAndRun()).toBe('changed OwnerAdded');
  expect([await undoAndRun(), await undoAndRun({ dryRun: true })]).toEqual(Array(2).fill('blocked BudgetSpent'));
  clock.jump(HOUR_MS);
  for (let round = 0; round < 5; round++) expect(await undoAndRun()).toBe('changed OwnerAdded');
  expect(await undoAndRun({ force: true })).toBe('changed OwnerAdded');
});

test('endless conflicts end in a failure after six tries', async () => {
  const { run, cluster } = engineBench(configOwner, [bare]);
  cluster.beforeWrite = () => cluster.put(bare);
  expect([await run(), cluster.received.length]).toEqual(['failed KeepsChanging', 6]);
});

test("a later release's ledger entry stays as it is, and nothing is written without a reservation", async () => {
  const { run, cluster, store } = engineBench(configOwner, [bare]);
  await store.swap(keyEntryName('config-owner', 'team/a'), undefined, '{"version":2}');
  expect([await run(), cluster.received, store.values()]).toEqual(['failed LedgerTooNew', [], [{ version: 2 }]]);
});

test('a damaged ledger entry is replaced', async () => {
  const { run, store } = engineBench(configOwner, [bare]);
  await store.swap(keyEntryName('config-owner', 'team/a'), undefined, '{"version":1');
  expect([await run(), reservationsIn(store).length]).toEqual(['changed OwnerAdded', 1]);
});

test('a name that matches nothing leaves no trace, and a key that is gone leaves the ledger', async () => {
  const { run, cluster, store, clock } = engineBench(configOwner, [bare]);
  expect([await run({ name: 'team/typo' }), store.values()]).toEqual(['unchanged NotFound', []]);
  await run();
  cluster.objects = [];
  clock.jump(HOUR_MS);
  expect([await run(), store.values()]).toEqual(['unchanged NotFound', []]);
});

test('a write that is accepted but changes nothing is made five times, and then no more', async () => {
  const { run, cluster } = engineBench(configOwner, [bare]);
  cluster.admit = (object) => ({ ...object, metadata: { ...object.metadata, annotations: {} } });
  expect([await run(), await run(), cluster.received.length]).toEqual([
    'blocked BudgetSpent',
    'blocked BudgetSpent',
    5,
  ]);
});
