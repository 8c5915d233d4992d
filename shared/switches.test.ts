import { expect, test } from 'vitest';
import { engineBench } from '../test/support/engine-bench.ts';
import { configMap, configOwner } from '../test/support/owner-rule.ts';

test.each([
  ['poolwarden.dev/ignore', 'TRUE', 'unchanged Ignored'],
  ['poolwarden.dev/ignore', 'False', 'changed OwnerAdded'],
  ['poolwarden.dev/ignore', 'yes', 'blocked BadAnnotation'],
  ['poolwarden.dev/ignore', '', 'blocked BadAnnotation'],
  ['poolwarden.dev/ignored', 'true', 'blocked BadAnnotation'],
  ['poolwarden.dev/ingore', 'true', 'blocked BadAnnotation'],
  ['poolwarden.dev/IGNORE', 'true', 'blocked BadAnnotation'],
  ['poolwardn.dev/ignor', 'true', 'blocked BadAnnotation'],
  ['poolwarden.dev/ignore-me', 'true', 'changed OwnerAdded'],
  ['poolwarden.dev/from-a-later-release', 'true', 'changed OwnerAdded'],
])('%s="%s" ends as %s', async (key, value, ending) => {
  const { run, cluster } = engineBench(configOwner, [configMap('team/a', { [key]: value })]);
  expect([await run({ force: true }), cluster.received.length]).toEqual([ending, ending.startsWith('changed') ? 1 : 0]);
});

test('the message has the command that corrects a mistyped key', async () => {
  const { engine } = engineBench(configOwner, [configMap('team/a', { 'poolwarden.dev/ignored': 'true' })]);
  expect((await engine.runByHand({})).results[0].message).toContain(
    'oc annotate configmaps a -n team poolwarden.dev/ignored- poolwarden.dev/ignore=true --overwrite',
  );
});
