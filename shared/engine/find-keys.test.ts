import { expect, test } from 'vitest';
import { engineBench } from '../../test/support/engine-bench.ts';
import { configMap, configOwner } from '../../test/support/owner-rule.ts';
import { ConfigMaps, Nodes } from '../openshift/core.ts';

const objects = ['red/a', 'red/b', 'blue/a'].map((key) => configMap(key));
const keysOf = ({ results }) => results.map(({ key }) => key);

test.each([
  [
    'an event about its own kind',
    (engine) => engine.handleEvent({ resource: ConfigMaps, namespace: 'red', name: 'a' }),
    ['red/a'],
  ],
  [
    'an event about another kind',
    (engine) => engine.handleEvent({ resource: Nodes, namespace: '', name: 'a' }),
    ['blue/a', 'red/a', 'red/b'],
  ],
  ['a sweep', (engine) => engine.sweep('any'), ['blue/a', 'red/a', 'red/b']],
  ['a whole key', (engine) => engine.runByHand({ name: 'red/b' }), ['red/b']],
  ['a name alone', (engine) => engine.runByHand({ name: 'a' }), ['blue/a', 'red/a']],
])('a rule with every default finds its namespaced keys from %s', async (_, start, keys) => {
  const { engine, cluster } = engineBench(configOwner, objects);
  expect(keysOf(await start(engine))).toEqual(keys);
  expect(cluster.received).toHaveLength(keys.length);
});

test.each(['', 'a', 'red/', 'red/..', 'red/a%b', 'red/a/status'])(
  'the key "%s" names nothing, and is reported rather than dropped',
  async (key) => {
    const { run, store } = engineBench({ ...configOwner, keys: async () => [key] }, objects);
    expect(await run()).toBe('blocked BadData');
    expect(store.values()).toMatchObject([
      { key, last: { message: expect.stringContaining('expected namespace/name') } },
    ]);
  },
);

test('a masked name from a dump is a key like any other', async () => {
  expect(await engineBench(configOwner, [configMap('red/REDACTED-0')]).run({ dryRun: true })).toBe(
    'planned OwnerAdded',
  );
});
