import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { loadKubeconfig } from '../../shared/cluster/connection/kubeconfig.ts';
import { folderWith } from '../../test/support/files.ts';
import { describeHiddenContexts } from './hidden-contexts.ts';

const config = (context, cluster, host) =>
  JSON.stringify({
    contexts: [{ name: context, context: { cluster } }],
    clusters: [{ name: cluster, cluster: { server: `https://${host}.test` } }],
  });

test.each([
  ['a context of the same name', config('admin', 'west', 'west'), 1],
  ['a cluster of the same name', config('west', 'east', 'west'), 1],
  ['names of its own', config('west', 'west', 'west'), 0],
  ['a second copy of the first cluster', config('admin', 'east', 'east'), 0],
])('a second kubeconfig with %s', (_, second, warnings) => {
  const folder = folderWith({ first: config('admin', 'east', 'east'), second });
  const KUBECONFIG = ['first', 'second'].map((name) => join(folder, name)).join(delimiter);
  expect(describeHiddenContexts(loadKubeconfig(undefined, { KUBECONFIG }))).toEqual(
    Array(warnings).fill(expect.stringContaining(`in ${join(folder, 'second')} is not checked`)),
  );
});
