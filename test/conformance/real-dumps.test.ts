import { expect, test } from 'vitest';
import { poolwarden } from '../support/cli.ts';
import { sharedPath } from '../support/conformance.ts';

const planOf = (folder) => poolwarden(['plan', '-o', 'json', '-f', sharedPath('cases/real', folder)]);

test('the healthy must-gather plans no write', async () => {
  const { code, results } = await planOf('must-gather');
  expect([code, results.filter(({ outcome }) => outcome !== 'unchanged')]).toEqual([0, []]);
  expect(results.filter(({ reason }) => reason === 'NothingPending').map(({ key }) => key)).toEqual([
    'master',
    'worker',
  ]);
});

// The two rendered configs differ in one line: kernelType goes from default to realtime.
test('mid-rollout is a reboot for the kernel', async () => {
  const { code, results } = await planOf('mid-rollout');
  const [worker, ...others] = results.filter(({ outcome }) => outcome !== 'unchanged');
  expect([code, others, worker.message]).toEqual([
    1,
    [],
    'In pool worker, 2 nodes will drain and reboot, because kernelType changed. 1 more has already started.',
  ]);
  const forecast = JSON.parse(worker.writes[0].patch.metadata.annotations['poolwarden.dev/rollout']);
  expect(forecast).toMatchObject({
    rebuild: false,
    drain: true,
    reboot: true,
    actions: ['Reboot'],
    causes: ['kernelType'],
    ready: true,
  });
});

const poolsOf = async (folder) =>
  (await poolwarden(['pools', '-o', 'json', '-f', sharedPath('cases/real', folder)])).json.pools;

test('pools names the MachineConfig behind that reboot, and the node that has begun', async () => {
  const [, { changes, batches }] = await poolsOf('mid-rollout');
  expect(changes).toMatchObject([{ before: 'default', after: 'realtime', sources: [{ name: '99-worker-realtime' }] }]);
  expect(batches[0]).toEqual(['ip-10-0-20-204.ec2.internal']);
});

test('the healthy must-gather shows nothing in the way', async () => {
  const pools = await poolsOf('must-gather');
  expect(pools.map(({ state, blockers }) => [state, blockers])).toEqual(Array(2).fill(['updated', []]));
  expect(pools.flatMap(({ warnings }) => warnings).filter(({ reason }) => reason !== 'NotCollected')).toEqual([]);
});
