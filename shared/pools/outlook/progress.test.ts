import { describe, expect, test } from 'vitest';
import { describePhase } from '../../../cli/pools/words.ts';
import { cordoned, pool, poolNode } from '../../../sandbox/objects/machine-config.ts';
import { clusterOf, merge } from '../../../test/support/memory.ts';
import { having, node, nodes, outlookOf, rollingPool, settledPool } from '../../../test/support/rolling-pool.ts';
import { guard, stamped } from '../../../test/support/window.ts';
import { readPools } from '../read-pools.ts';

const ago = (minutes) => new Date(Date.now() - minutes * 60_000 - 1000).toISOString();
const sent = (annotations, more = {}) =>
  merge(cordoned(node('w-0', { desiredConfig: 'b', state: 'Working', ...annotations }), ago(50)), more);
const drained = { desiredDrain: 'drain-b', lastAppliedDrain: 'drain-b' };

test.each([
  ['w-0 draining, 50 min', sent({ desiredDrain: 'drain-b' })],
  ['w-0 draining, 50 min, and Degraded', sent({ desiredDrain: 'drain-b', state: 'Degraded' })],
  ['w-0 applying', sent(drained)],
  [
    'w-0 applying, at least 3 min',
    sent(drained, { metadata: { managedFields: [{ manager: 'machine-config-controller', time: ago(3) }] } }),
  ],
  ['w-0 rebooting', sent({ ...drained, 'post-config-action': 'Rebooting' })],
  ['w-0 not ready, 45 min', sent(drained, having('Ready', false, ago(45)))],
  ['w-0 uncordoning, 1 min', sent({ ...drained, desiredDrain: 'uncordon-b' }, having('Ready', true, ago(1)))],
  ['w-0 uncordoning', sent({ ...drained, desiredDrain: 'uncordon-b' }, having('Ready', true, ago(900)))],
])('a node that is under way reads "%s"', async (words, given) => {
  const { underWay } = await outlookOf(rollingPool([given, node('w-1')]));
  expect(underWay.map((each) => describePhase(each))).toEqual([words]);
});

test.each([
  ['4 minutes into it', '2026-01-05T09:04:00Z', 'updating'],
  ['two hours into it', '2026-01-05T11:00:00Z', 'stalled'],
  ['at an unknown time', '2026-01-01T00:00:00Z', 'stalled'],
])('an old dump of a drain that was saved %s gets its state from that time', async (_, lastHeartbeatTime, state) => {
  const draining = cordoned(node('w-0', { desiredConfig: 'b', desiredDrain: 'drain-b' }), '2026-01-05T09:00:00Z');
  const ready = node('w-1', {}, { status: { conditions: [{ type: 'Ready', status: 'True', lastHeartbeatTime }] } });
  const dump = Object.assign(clusterOf(rollingPool([draining, ready])), { source: 'dump' });
  expect((await readPools(dump, { context: null }))[0].state).toBe(state);
});

test('a pause names its manager and its time', async () => {
  const managedFields = [
    { manager: 'night-job', time: '2026-03-02T01:30:00Z', fieldsV1: { 'f:spec': { 'f:paused': {} } } },
  ];
  const pausedBy = async (paused) =>
    (await outlookOf(settledPool(nodes(1), { metadata: { managedFields }, spec: { paused } }))).pausedBy;
  expect(await pausedBy(true)).toEqual({ managers: ['night-job'], since: '2026-03-02T01:30:00Z' });
  expect(await pausedBy(false)).toBeNull();
});

test.each([
  ['Pool master has node n,', poolNode('n', ['master', 'custom'], 'a')],
  [
    'No pool has node n,',
    merge(poolNode('n', ['custom'], 'a'), { metadata: { labels: { 'kubernetes.io/os': 'windows' } } }),
  ],
])('a pool without the nodes that it selects says "%s"', async (words, given) => {
  const { warnings } = await outlookOf([
    pool('custom', 'a', { nodes: 0 }),
    pool('master', 'a'),
    ...settledPool([given]),
  ]);
  expect(warnings).toMatchObject([{ reason: 'NodesElsewhere', message: expect.stringContaining(words) }]);
});

describe('an upgrade', () => {
  const version = (goal, state = 'Partial') => ({
    apiVersion: 'config.openshift.io/v1',
    kind: 'ClusterVersion',
    metadata: { name: 'version' },
    status: { desired: { version: goal }, history: [{ state, version: goal }, { state: 'Completed' }] },
  });
  const PAUSED = { spec: { paused: true } };
  const resting = (patch) => settledPool(nodes(1), patch, '4.18.1');
  const waiting = (from, to) => rollingPool(nodes(1), PAUSED, { from, to });
  test.each([
    ['that is over says nothing', [...resting(), version('4.18.1', 'Completed')], 'updated', [], ''],
    [
      'that has not reached the pool is named',
      [...resting(), version('4.18.2')],
      'updated',
      ['UpgradeAhead'],
      '4.18.2 has not reached',
    ],
    [
      'leaves a paused pool out',
      [...resting(PAUSED), version('4.18.2')],
      'updated',
      ['UpgradeAhead', 'UpgradeLeavesOut'],
      'leaves it out',
    ],
    [
      'to an odd release may be half of an EUS upgrade',
      [...waiting('4.18.1', '4.19.1'), version('4.19.1', 'Completed')],
      'paused',
      ['UpgradeLeavesOut'],
      'EUS upgrade to 4.20',
    ],
    [
      'in its second half costs a second reboot',
      [...waiting('4.18.1', '4.19.1'), version('4.20.1')],
      'paused',
      ['UpgradeAhead', 'UpgradeLeavesOut'],
      'reboot again',
    ],
  ])('%s', async (_, objects, state, reasons, words) => {
    const outlook = await outlookOf(objects);
    expect([outlook.state, outlook.warnings.map(({ reason }) => reason)]).toEqual([state, reasons]);
    expect(outlook.warnings.map(({ message }) => message).join()).toContain(words);
  });
});

test.each([
  [4, 1],
  [5, 2],
  [17, 5],
])('%i nodes of 30 minutes need %i windows of two hours', async (count, windows) => {
  const annotations = { 'poolwarden.dev/window': 'Sat 22:00-24:00 UTC' };
  const files = clusterOf([...rollingPool(nodes(count).map(stamped), { metadata: { annotations } }), ...guard]);
  const [outlook] = await readPools(files, { context: null, minutesPerNode: 30, at: new Date('2027-01-04T00:00:00Z') });
  expect(outlook.windowsNeeded).toBe(windows);
});
