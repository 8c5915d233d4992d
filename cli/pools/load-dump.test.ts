import { expect, test } from 'vitest';
import { pool } from '../../sandbox/objects/machine-config.ts';
import { Pods } from '../../shared/openshift/core.ts';
import { folderWith, testFiles } from '../../test/support/files.ts';
import { merge } from '../../test/support/memory.ts';
import { loadDump } from './looks.ts';

function namespaceWith(namespace, disruptionsAllowed) {
  const metadata = { name: 'db', namespace };
  const budget = {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata,
    spec: { selector: {} },
    status: { disruptionsAllowed },
  };
  return {
    [`namespaces/${namespace}/policy/poddisruptionbudgets.yaml`]: JSON.stringify(budget),
    [`namespaces/${namespace}/core/pods.yaml`]: JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata }),
  };
}

test("a must-gather's pods are loaded only where a budget allows no disruption", async () => {
  const folder = folderWith({
    'cluster-scoped-resources/machineconfiguration.openshift.io/machineconfigpools/worker.yaml': JSON.stringify(
      pool('worker', 'r'),
    ),
    ...namespaceWith('tight', 0),
    ...namespaceWith('roomy', 1),
  });
  const pods = await (await loadDump([folder])).list(Pods);
  expect(pods.map(({ metadata }) => metadata.namespace)).toEqual(['tight']);
});

test.each([
  ['different UIDs', { uid: 'east' }, { uid: 'west' }],
  ['no UIDs, and different statuses', { resourceVersion: '1' }, { resourceVersion: '2' }],
  ['only one UID, and different statuses', { uid: 'east' }, {}],
])('dumps whose pools have %s are refused', async (_, east, west) => {
  const write = testFiles();
  const dumpOf = (name, metadata) => JSON.stringify(merge(pool('worker', name), { metadata }));
  const dumps = [dumpOf('east', east), dumpOf('west', west)];
  await expect(loadDump(dumps.map((dump, n) => write(`${n}.json`, dump)))).rejects.toThrow(
    'seem to be dumps of two clusters',
  );
  await expect(loadDump([write('both.yaml', dumps.join('\n---\n'))])).rejects.toThrow(
    'seems to hold dumps of two clusters',
  );
});
