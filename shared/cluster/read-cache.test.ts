import { expect, test } from 'vitest';
import { numaOperator } from '../../sandbox/objects/numa.ts';
import { NUMA_RESOURCE_NAME, NumaOperators } from '../openshift/numa.ts';
import { ReadCache } from './read-cache.ts';

const version = (resourceVersion, poolName) => {
  const object = numaOperator({ nodeGroups: [{ poolName }] });
  return { ...object, metadata: { ...object.metadata, resourceVersion } };
};

test.each([
  ['is not read whole again while its version is the same', version('1', 'a'), ['metadata'], 'a'],
  ['is read whole again once it has changed', version('2', 'b'), ['metadata', 'whole'], 'b'],
  ['is not found once it has been deleted', undefined, ['metadata', 'whole'], undefined],
])('a large object %s', async (_, now, wantedReads, wantedPool) => {
  const reads = [];
  const clusterWith = (object) => ({
    source: 'cluster',
    async get(kind) {
      reads.push(kind.metadataOnly ? 'metadata' : 'whole');
      return object && kind.schema.parse(object);
    },
  });
  const earlier = new ReadCache(clusterWith(version('1', 'a')), false);
  await earlier.get(NumaOperators, NUMA_RESOURCE_NAME);
  const found = await new ReadCache(clusterWith(now), false, earlier).get(NumaOperators, NUMA_RESOURCE_NAME);
  expect([reads, found?.spec.nodeGroups[0].poolName]).toEqual([['whole', ...wantedReads], wantedPool]);
});
