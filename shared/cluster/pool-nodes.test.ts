import { expect, test } from 'vitest';
import { pool, poolNode } from '../../sandbox/objects/machine-config.ts';
import { clusterOf, merge } from '../../test/support/memory.ts';
import { nameOf } from '../openshift/meta.ts';
import { Pools } from '../openshift/pools.ts';
import { readPoolNodes } from './pool-nodes.ts';

const cnf = pool('cnf', 'rendered-1', { to: 'rendered-2', paused: true });

const node = (name, role = 'cnf', config = 'rendered-1', more = {}) => poolNode(name, [role], config, more);
const updating = node('a', 'cnf', 'rendered-1', { desiredConfig: 'rendered-2' });
const reimaging = node('a', 'cnf', 'rendered-1', { desiredImage: 'image' });

// Node `new` exists only now, so it is in the answer just when the nodes were listed again.
test.each([
  { name: 'stand while nothing moves', wanted: ['a'] },
  { name: 'stand after our own annotation', change: { metadata: { annotations: { x: '' } } }, wanted: ['a'] },
  { name: 'fall if a node was changing config', before: [updating], now: [updating] },
  { name: 'fall if a node was changing image', before: [reimaging], now: [reimaging] },
  { name: 'fall if the spec has changed', change: { metadata: { generation: 3 } } },
  { name: 'fall if the status has changed', change: { status: { machineCount: 3 } } },
  { name: 'fall if the pool was made anew', change: { metadata: { uid: 'another' } } },
  { name: 'fall if there were none', before: [] },
  { name: 'fall if the status lags a node', now: [node('a', 'cnf', 'rendered-2')] },
  { name: 'fall if a node was swapped for another', now: [node('a', 'other')], wanted: ['new'] },
  { name: 'fall if the only node of one config is gone', before: [node('0', 'cnf', 'rendered-0'), node('a')] },
])(
  'earlier reads of the nodes $name',
  async ({ before = [node('a')], now = [node('a')], change = {}, wanted = ['a', 'new'] }) => {
    const reader = clusterOf([merge(cnf, change), ...now, node('new')]);
    const nodes = await readPoolNodes(reader, await reader.get(Pools, 'cnf'), clusterOf([cnf, ...before]));
    expect(nodes.map(nameOf)).toEqual(wanted);
  },
);
