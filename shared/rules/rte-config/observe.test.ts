import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { kubeletConfig, namespace, pool } from '../../../sandbox/objects/machine-config.ts';
import { numaOperator, RESTRICTED } from '../../../sandbox/stand-ins/numa-operator.ts';
import { clusterOf } from '../../../test/support/memory.ts';
import { Reader } from '../../cluster/reader.ts';
import { Settings } from '../../settings.ts';
import { keysForKubeletConfigEvent } from './keys.ts';
import { observe } from './observe.ts';

test('an edit of a KubeletConfig is observed in two round trips, and nothing is read twice', async () => {
  const cluster = clusterOf([
    namespace('openshift-numaresources'),
    pool('cnf', 'rendered-cnf-1'),
    kubeletConfig('tuning', 'cnf', RESTRICTED),
    numaOperator({ nodeGroups: [{ poolName: 'cnf' }] }),
  ]);
  // Every read waits until all that can be asked for has been asked for. Then all are answered together.
  const waiting = [];
  const held =
    (method) =>
    async (kind, ...rest) => {
      await new Promise((answer) => waiting.push({ kind: kind.kind, answer }));
      return cluster[method](kind, ...rest);
    };
  const source = { source: 'cluster', covers: () => true, get: held('get'), list: held('list') };
  const scope = { reader: new Reader(source), settings: new Settings({}) };
  const observing = keysForKubeletConfigEvent({ name: 'tuning' }, scope).then(([key]) => observe(key, scope));

  const trips = [];
  for (await nextTurn(); waiting.length > 0; await nextTurn()) {
    trips.push(waiting.map(({ kind }) => kind).sort());
    for (const { answer } of waiting.splice(0)) answer();
  }
  expect(await observing).toMatchObject({ exported: [{ metadata: { name: 'tuning' } }] });
  expect(trips).toEqual([
    ['KubeletConfig', 'MachineConfigPool', 'NUMAResourcesOperator', 'Namespace'],
    ['ConfigMap', 'MachineConfig'],
  ]);
});
