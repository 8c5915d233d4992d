import { expect, test, vi } from 'vitest';
import { PoolwardenError } from '../../shared/errors.ts';
import { watch } from './watch.ts';

const poolIn = (state, blocker, warning) => ({
  pools: [
    {
      context: 'c',
      state,
      remarks: [
        blocker && { severity: 'blocker', reason: blocker },
        warning && { severity: 'warning', reason: warning },
      ].filter(Boolean),
    },
  ],
  errors: [],
});
const UPDATING = poolIn('updating');
const UPDATED = poolIn('updated');
const FULL = poolIn('stalled', 'NoCapacity');
const DOWN = new PoolwardenError('ApiUnreachable', 'Nothing answers.');
const refusal = (reason) => new PoolwardenError(reason, 'Refused.');
const NODES_FORBIDDEN = {
  pools: [{ context: 'c', state: 'unknown', remarks: [{ gap: { status: 403, message: 'nodes' } }] }],
  errors: [],
};

/** The states that are shown. The last answer is repeated for as long as it is asked for. */
async function follow(answers) {
  vi.spyOn(console, 'error').mockImplementation(() => {});
  const left = [...answers];
  const shown = [];
  const look = async () => {
    const answer = left.length > 1 ? left.shift() : left[0];
    if (answer instanceof Error) throw answer;
    return answer;
  };
  await watch(
    look,
    ({ pools }) => shown.push(pools[0]?.state ?? 'error'),
    async () => {},
  );
  return shown.join(' ');
}

test.each([
  ['shows each change once, and ends with the rollout', [UPDATING, UPDATING, UPDATED, UPDATING], 'updating updated'],
  ['ends at a Degraded node', [UPDATING, poolIn('stalled', 'NodeDegraded'), UPDATED], 'updating stalled'],
  ['outlasts a moment without capacity', [UPDATING, FULL, FULL, UPDATED], 'updating stalled updated'],
  ['ends when the pool stays without capacity', [UPDATING, FULL], 'updating stalled'],
  ['does not wait for a person to unpause', [poolIn('paused'), UPDATING], 'paused'],
  ['waits for a render', [poolIn('unknown', '', 'NotYetRendered'), UPDATING, UPDATED], 'unknown updating updated'],
  ['does not wait for a render for ever', [poolIn('unknown', '', 'NotYetRendered')], 'unknown'],
  ['waits for a pause that Poolwarden made', [poolIn('paused', '', 'PoolHeld'), UPDATED], 'paused updated'],
  ...['Unauthorized', 'Forbidden', 'NoSuchPool'].map((reason) => [
    `outlasts a brief ${reason}`,
    [UPDATING, refusal(reason), UPDATED],
    'updating updated',
  ]),
  [
    'outlasts a refusal that follows a long outage',
    [UPDATING, ...Array(200).fill(DOWN), refusal('Forbidden'), UPDATED],
    'updating updated',
  ],
  ['outlasts a brief refusal of one kind', [UPDATING, NODES_FORBIDDEN, UPDATED], 'updating updated'],
  ['ends if that refusal lasts', [UPDATING, NODES_FORBIDDEN], 'updating unknown'],
  [
    'outlasts a config that is briefly not found',
    [UPDATING, poolIn('stalled', 'NodeConfigMissing'), UPDATED],
    'updating updated',
  ],
  ['ends if that config stays away', [UPDATING, poolIn('stalled', 'NodeConfigMissing')], 'updating stalled'],
  ['outlasts an API server that reboots', [UPDATING, DOWN, DOWN, UPDATED], 'updating updated'],
  [
    'outlasts an API server that reboots in one of several contexts',
    [UPDATING, { pools: [], errors: [{ context: 'c', reason: 'ApiUnreachable' }] }, UPDATED],
    'updating error updated',
  ],
])('a watch %s', async (_, answers, shown) => {
  expect(await follow(answers)).toBe(shown);
});

test.each([
  ['is down at first', [DOWN, UPDATED]],
  ['goes down for good', [UPDATING, DOWN]],
])('a watch fails on a cluster that %s', async (_, answers) => {
  await expect(follow(answers)).rejects.toBe(DOWN);
});

test('a watch fails on a refusal that lasts', async () => {
  await expect(follow([UPDATING, ...Array(70).fill(refusal('Unauthorized')), UPDATED])).rejects.toThrow('Refused.');
});
