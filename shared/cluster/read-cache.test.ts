import { expect, test, vi } from 'vitest';
import { pool, poolNode } from '../../sandbox/objects/machine-config.ts';
import { clusterOf, merge } from '../../test/support/memory.ts';
import { Nodes, WholeNodes } from '../openshift/core.ts';
import { nameOf } from '../openshift/meta.ts';
import { Pools } from '../openshift/pools.ts';
import { ReadCache, readPoolNodes } from './read-cache.ts';

const cacheOf = (objects, earlier) => new ReadCache(clusterOf(objects), false, earlier);
const cnf = pool('cnf', 'rendered-1', { to: 'rendered-2', paused: true });

const node = (name, role = 'cnf', config = 'rendered-1', more = {}) => poolNode(name, [role], config, more);
const updating = node('a', 'cnf', 'rendered-1', { desiredConfig: 'rendered-2' });
const reimaging = node('a', 'cnf', 'rendered-1', { desiredImage: 'image' });

// Node `new` exists only now, so it is in the answer only if the nodes were listed again.
test.each([
  { name: 'are used again while nothing moves', wanted: ['a'] },
  { name: 'are used again after our own annotation', change: { metadata: { annotations: { x: '' } } }, wanted: ['a'] },
  { name: 'are not used if a node was changing config', before: [updating], now: [updating] },
  { name: 'are not used if a node was changing image', before: [reimaging], now: [reimaging] },
  { name: 'are not used if the spec has changed', change: { metadata: { generation: 3 } } },
  { name: 'are not used if the status has changed', change: { status: { machineCount: 3 } } },
  { name: 'are not used if the pool was made anew', change: { metadata: { uid: 'another' } } },
  { name: 'are not used if there were none', before: [] },
  { name: 'are not used if the status lags a node', now: [node('a', 'cnf', 'rendered-2')] },
  { name: 'are not used if a node was swapped for another', now: [node('a', 'other')], wanted: ['new'] },
  { name: 'are not used if the only node of one config is gone', before: [node('0', 'cnf', 'rendered-0'), node('a')] },
])(
  'earlier reads of the nodes $name',
  async ({ before = [node('a')], now = [node('a')], change = {}, wanted = ['a', 'new'] }) => {
    const reader = cacheOf([merge(cnf, change), ...now, node('new')], cacheOf([cnf, ...before]));
    const nodes = await readPoolNodes(reader, await reader.get(Pools, 'cnf'));
    expect(nodes.map(nameOf)).toEqual(wanted);
  },
);

test.each([
  { name: 'after the whole nodes costs no request', first: WholeNodes, second: Nodes, lists: 1 },
  { name: 'cannot stand in for the whole nodes', first: Nodes, second: WholeNodes, lists: 2 },
  { name: 'is made again for another schema', first: WholeNodes, second: { ...Nodes, view: 'other' }, lists: 2 },
])('a list of metadata $name', async ({ first, second, lists }) => {
  const cluster = clusterOf([node('a')]);
  const list = vi.spyOn(cluster, 'list');
  const reader = new ReadCache(cluster, true);
  await reader.list(first);
  expect((await reader.list(second)).map(nameOf)).toEqual(['a']);
  expect(list).toHaveBeenCalledTimes(lists);
});
