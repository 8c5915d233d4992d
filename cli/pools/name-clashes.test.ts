import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { loadKubeconfig } from '../../shared/cluster/connection/kubeconfig.ts';
import { folderWith } from '../../test/support/files.ts';
import { findNameClashes } from './looks.ts';

const config = (host, { context = host, cluster = host, user = host } = {}) =>
  JSON.stringify({
    contexts: [{ name: context, context: { cluster, user } }],
    clusters: [{ name: cluster, cluster: { server: `https://${host}.test` } }],
    users: [{ name: user, user: { token: `token of ${host}` } }],
  });

test.each([
  ['a context of the same name', config('west', { context: 'east' }), ['east'], []],
  ['a cluster of the same name', config('west', { cluster: 'east' }), ['west'], []],
  ['a user of the same name', config('west', { user: 'east' }), [], ['west']],
  ['names of its own', config('west'), [], []],
  ['a second context for the same cluster and user', config('east', { context: 'other' }), [], []],
  ['a copy of the first', config('east'), [], []],
])('a second kubeconfig with %s', (_, second, hiddenClusters, wrongUsers) => {
  const folder = folderWith({ first: config('east'), second });
  const KUBECONFIG = ['first', 'second'].map((name) => join(folder, name)).join(delimiter);
  const clash = (context) => ({ context, message: expect.stringContaining(`in ${join(folder, 'second')}`) });
  expect(findNameClashes(loadKubeconfig(undefined, { KUBECONFIG }))).toEqual({
    hiddenClusters: hiddenClusters.map(clash),
    wrongUsers: wrongUsers.map(clash),
  });
});
