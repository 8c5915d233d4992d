import { expect, test } from 'vitest';
import { pool, poolNode } from '../../cli/sandbox/objects/machine-config.ts';
import { clusterOf, merge } from '../../test/support/memory.ts';
import { nameOf } from '../openshift/meta.ts';
import { Pools } from '../openshift/pools.ts';
import { readPoolNodes } from './pool-nodes.ts';

const cnf = pool('cnf', 'rendered-1', { to: 'rendered-2', paused: true });

test.each([
  ['stand while nothing moves', {}, {}, 'earlier'],
  ['stand after our own annotation', {}, { metadata: { annotations: { 'poolwarden.dev/rollout': '{}' } } }, 'earlier'],
  ['fall if a node was changing config', { desiredConfig: 'rendered-2' }, {}, 'now'],
  ['fall if a node was changing image', { desiredImage: 'image' }, {}, 'now'],
  ['fall if the spec has changed', {}, { metadata: { generation: 3 } }, 'now'],
  ['fall if a node has joined', {}, { status: { machineCount: 3 } }, 'now'],
  ['fall if the pool was made anew', {}, { metadata: { uid: 'another' } }, 'now'],
])('earlier reads of the nodes %s', async (_, annotations, change, wanted) => {
  const earlier = clusterOf([cnf, poolNode('earlier', ['cnf'], 'rendered-1', annotations)]);
  const reader = clusterOf([merge(cnf, change), poolNode('now', ['cnf'], 'rendered-1')]);
  const nodes = await readPoolNodes(reader, await reader.get(Pools, 'cnf'), earlier);
  expect(nodes.map(nameOf)).toEqual([wanted]);
});
