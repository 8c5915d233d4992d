import { expect, test } from 'vitest';
import { layeredPool } from '../../test/support/layered-pool.ts';
import { afterWrites, clusterOf, merge, planWith } from '../../test/support/memory.ts';
import { having, node, rollingPool, settledPool, updatingNode } from '../../test/support/rolling-pool.ts';
import { rollout } from '../rules/rollout/index.ts';

const two = [node('w-0'), node('w-1')];
const FULL = { status: { unavailableMachineCount: 1 } };

test.each([
  [rollingPool([updatingNode('w-0'), node('w-1')], FULL), 'In pool worker, 1 node will drain and reboot'],
  [
    rollingPool(two, { spec: { paused: true } }),
    'Pool worker is paused. Once it is unpaused, 2 nodes will drain and reboot',
  ],
  [
    rollingPool([node('w-0', { state: 'Degraded' })]),
    'Pool worker is stalled, because node w-0 is Degraded. Once that is fixed, 1 node will',
  ],
  [
    rollingPool([node('w-0', { state: 'Unreconcilable' })]),
    'Pool worker is stalled, because node w-0 is Unreconcilable.',
  ],
  [rollingPool(two, FULL), 'Pool worker is stalled, because unavailable nodes use all of its maxUnavailable.'],
  [
    settledPool(two, having('RenderDegraded', true)),
    'Pool worker is stalled, because its MachineConfigs cannot be rendered',
  ],
  [rollingPool([node('w-0', { desiredDrain: 'uncordon-a' })], FULL), 'In pool worker, 1 node will'],
  [rollingPool([]), 'In pool worker, any node that is still on the old config will'],
])('the message of the rollout rule begins with the state of the pool (case %#)', async (objects, opening) => {
  const [{ message }] = await planWith(clusterOf(objects), rollout, 'worker');
  expect(message.slice(0, opening.length)).toBe(opening);
});

test('our own hold is not described as a pause for a person to lift', async () => {
  const { building, ready } = layeredPool('worker');
  const objects = building.map((object) => merge(object, { metadata: { managedFields: [{ manager: 'admin' }] } }));
  const [held] = await planWith(clusterOf(objects), rollout, 'worker');
  const [released] = await planWith(clusterOf([...afterWrites(objects, held.writes), ...ready]), rollout, 'worker');
  expect([held.reason, released.reason]).toEqual(['PoolHeld', 'HoldReleased']);
  expect(released.message).not.toContain('is paused');
});
