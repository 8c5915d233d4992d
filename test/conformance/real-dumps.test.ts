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
    'worker: 3 nodes will drain and reboot, because kernelType changed.',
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
