import { expect, test } from 'vitest';
import { merge } from '../../test/support/memory.ts';
import { NOW } from '../../test/support/table.ts';
import { OPEN, shop, TONIGHT, windowedPool } from '../../test/support/window.ts';
import { Pools } from '../openshift/pools.ts';
import { OWN_STOP } from '../rollouts/signs/sign.ts';
import { gateReadingOf } from './pools.ts';

const functions = [{ rules: ['rollout'], hasTimer: true, lastSweep: NOW }];
const read = (pool, results = []) => gateReadingOf(Pools.schema.parse(pool), [], { functions, results }, new Date(NOW));
const tonight = (annotations, ...rest) => windowedPool('reboot', { window: TONIGHT, ...annotations }, ...rest);
const noDrain = JSON.stringify({ from: shop.configs.start, to: shop.configs.reboot, drain: false, reboot: false });

test.for([
  ['a change that waits', tonight(), { at: '2026-06-01T20:00:00Z', nodes: 2 }],
  [
    'a rollout that is half done',
    merge(tonight(), { status: { updatedMachineCount: 1 } }),
    { at: '2026-06-01T20:00:00Z', nodes: 1 },
  ],
  ['no change', windowedPool('start', { window: TONIGHT })],
  ['an open window', tonight({ window: OPEN })],
  ['a harmless change that has to wait', tonight({ rollout: noDrain, 'window-holds': 'all' })],
  ['a stop', tonight({ stopped: 'INC42' })],
  ["someone else's pause", tonight({}, { paused: true, manager: 'kubectl-patch' })],
])('the reboots that are due with %s', ([, pool, due]) => {
  expect(read(pool).due).toEqual(due);
});

test('a stop is as old as its earliest record, and says whose it is', () => {
  const fieldsV1 = { 'f:metadata': { 'f:annotations': { 'f:poolwarden.dev/stopped': {} } } };
  const stopped = (reason) =>
    merge(tonight({ stopped: reason }), { metadata: { managedFields: [{ manager: 'm', time: NOW, fieldsV1 }] } });
  const finding = { rule: 'window', key: 'shop', reason: 'Stopped', since: '2026-05-01T00:00:00.000Z' };
  expect(read(stopped('INC42'), [finding]).stop).toEqual({ by: 'person', since: finding.since });
  expect(read(stopped('INC42'), [{ ...finding, key: 'other' }]).stop).toEqual({ by: 'person', since: NOW });
  expect(read(stopped(`${OWN_STOP} shop-0`)).stop).toEqual({ by: 'poolwarden', since: NOW });
});

test("the stage of an earlier target's canary is not shown", () => {
  const stageWith = (target) => {
    const soak = { target, since: NOW, stage: 'soaking', node: 'shop-0', healthySince: NOW, seenAt: NOW, signs: [] };
    return read(tonight({ canary: '30m', soak: JSON.stringify(soak) })).stage;
  };
  expect([stageWith(shop.configs.reboot), stageWith(shop.configs.start)]).toEqual(['soaking', undefined]);
});
