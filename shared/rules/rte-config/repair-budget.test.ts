import { expect, test } from 'vitest';
import {
  kubeletConf,
  kubeletConfig,
  namespace,
  pool,
  renderedConfig,
} from '../../../sandbox/objects/machine-config.ts';
import { exporterConfigMap, numaOperator, RESTRICTED, SINGLE_NODE } from '../../../sandbox/stand-ins/numa-operator.ts';
import { engineBench } from '../../../test/support/engine-bench.ts';
import { NEW } from '../../../test/support/exporter-configs.ts';
import { merge } from '../../../test/support/memory.ts';
import { having } from '../../../test/support/rolling-pool.ts';
import { DAY_MS, MINUTE_MS } from '../../clock.ts';
import { rteConfig } from './index.ts';

const WITH_OLD_EXCLUDES = 'kubelet:\n  topologyManagerPolicy: single-numa-node\npodExclude:\n- namePattern: a\n';

function holdPolicy(action) {
  const common = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name: 'poolwarden-rte-hold' } };
  const spec = { policyName: 'poolwarden-rte-hold', validationActions: [action] };
  return [
    { ...common, kind: 'ValidatingAdmissionPolicy' },
    { ...common, kind: 'ValidatingAdmissionPolicyBinding', spec },
  ];
}

/** `undoneAfter` lets time pass, makes any edits, puts the wrong content back, and gives the rule's result. */
function fight({ release = '4.18.1', paused = true, content = NEW, asked = RESTRICTED, more = [] } = {}) {
  const { engine, cluster, clock } = engineBench(rteConfig, [
    namespace('openshift-numaresources'),
    numaOperator({ nodeGroups: [{ poolName: 'cnf' }] }),
    renderedConfig('old', [kubeletConf(SINGLE_NODE)], {}, release),
    pool('cnf', 'old', { paused }),
    kubeletConfig('k', 'cnf', asked),
    ...more,
  ]);
  return async function undoneAfter(ms, ...edits) {
    clock.jump(ms);
    for (const object of edits) cluster.put(object);
    cluster.put(exporterConfigMap('cnf', content));
    return (await engine.runByHand({ name: 'cnf' })).results[0];
  };
}

test('an undone repair is made once more after ten minutes, and then not for 30 days', async () => {
  const undoneAfter = fight();
  const reasons = [];
  for (const ms of [0, 10 * MINUTE_MS - 1, 1, 0, 29 * DAY_MS, DAY_MS]) reasons.push((await undoneAfter(ms)).reason);
  expect(reasons).toEqual([
    'ConfigDrifted',
    'RepairUndone',
    'ConfigDrifted',
    'BudgetSpent',
    'BudgetSpent',
    'ConfigDrifted',
  ]);
});

test('a repair that cannot stick is not tried again after an unrelated edit, but it is in the next pause', async () => {
  const undoneAfter = fight({ release: '4.16.9' });
  await undoneAfter(0);
  await undoneAfter(10 * MINUTE_MS);
  const edits = [
    merge(kubeletConfig('k', 'cnf', { ...RESTRICTED, maxPods: 9 }), { metadata: { generation: 2 } }),
    merge(numaOperator({ nodeGroups: [{ poolName: 'cnf' }], logLevel: 'Debug' }), { metadata: { generation: 2 } }),
    merge(pool('cnf', 'old', { paused: true }), { metadata: { generation: 5 }, spec: { maxUnavailable: 2 } }),
  ];
  for (const edit of edits) expect((await undoneAfter(MINUTE_MS, edit)).reason, edit.kind).toBe('BudgetSpent');

  const pausedAgain = merge(pool('cnf', 'old', { paused: true }), having('Updating', false, '2026-06-01T13:00:00Z'));
  expect((await undoneAfter(MINUTE_MS, pausedAgain)).reason).toBe('ConfigDrifted');
});

test.each([
  ["the operator's values came back on a paused pool", {}, 'poolwarden-rte-hold is missing'],
  ['the policy is there', { more: holdPolicy('Deny') }, 'poolwarden-rte-hold is installed. Find out what else writes'],
  ['the policy only warns', { more: holdPolicy('Warn') }, 'poolwarden-rte-hold is missing or not in force'],
  [
    'the release has no policies',
    { release: '4.16.9' },
    'nothing can stop the NUMA operator from writing the new settings. Unpause',
  ],
  ['the pool is not paused', { paused: false, asked: SINGLE_NODE }, 'what else writes'],
  ['the operator wants what we wrote', { asked: SINGLE_NODE }, 'what else writes'],
  ['only the excludes came back, which the policy allows', { content: WITH_OLD_EXCLUDES }, 'what else writes'],
])('a spent budget is reported with the likely cause when %s', async (_, options, cause) => {
  const undoneAfter = fight(options);
  await undoneAfter(0);
  await undoneAfter(10 * MINUTE_MS);
  const { reason, message } = await undoneAfter(0);
  expect([reason, message]).toEqual(['BudgetSpent', expect.stringContaining(cause)]);
  expect(message.includes('admission policy poolwarden-rte-hold')).toBe(cause.includes('poolwarden-rte-hold'));
});
