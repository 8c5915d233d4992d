import { expect, test } from 'vitest';
import { machineConfig } from '../../sandbox/objects/machine-config.ts';
import { refusal } from '../../test/support/engine-bench.ts';
import { MachineConfigs } from '../openshift/machine-configs.ts';
import { KeptObjects, LiveReader } from './live-reader.ts';

const version = (uid, resourceVersion, kernelType) => machineConfig('a', [], { kernelType }, { uid, resourceVersion });

test.each([
  ['is not read whole again while its version is the same', version('u', '1', 'default'), ['metadata'], 'default'],
  ['is read whole again once it has changed', version('u', '2', 'realtime'), ['metadata', 'whole'], 'realtime'],
  ['is read whole again if it was made anew', version('v', '1', 'realtime'), ['metadata', 'whole'], 'realtime'],
  ['is not found once it has been deleted', undefined, ['metadata'], undefined],
])('a large object %s', async (_, now, wantedReads, wantedKernel) => {
  const reads = [];
  const reader = new LiveReader({
    async call(_method, _path, { accept }) {
      reads.push(accept?.includes('PartialObjectMetadata') ? 'metadata' : 'whole');
      const object = reads.length === 1 ? version('u', '1', 'default') : now;
      if (!object) throw refusal(404);
      return object;
    },
  });
  await reader.get(MachineConfigs, 'a');
  const found = await reader.get(MachineConfigs, 'a');
  expect([reads, found?.spec.kernelType]).toEqual([['whole', ...wantedReads], wantedKernel]);
});

const ofSize = (size) => ({ metadata: { name: 'x'.repeat(size - '{"metadata":{"name":""}}'.length) } });
const keptOf = (kept, ids) => ids.filter((id) => kept.get(id));

test('when it is full, the object that was used longest ago goes', () => {
  const kept = new KeptObjects(300);
  for (const id of ['a', 'b', 'c']) kept.set(id, ofSize(100));
  kept.get('a');
  kept.set('d', ofSize(100));
  expect(keptOf(kept, ['a', 'b', 'c', 'd'])).toEqual(['a', 'c', 'd']);
});

test('an object that is replaced or forgotten gives its room back', () => {
  const kept = new KeptObjects(300);
  for (const id of ['a', 'b', 'b', 'b', 'c']) kept.set(id, ofSize(100));
  kept.set('c', undefined);
  kept.set('d', ofSize(100));
  expect(keptOf(kept, ['a', 'b', 'c', 'd'])).toEqual(['a', 'b', 'd']);
});

test('an object that is larger than all the room is not kept', () => {
  const kept = new KeptObjects(300);
  kept.set('a', ofSize(301));
  expect(kept.get('a')).toBeUndefined();
});
