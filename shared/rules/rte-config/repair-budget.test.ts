import { expect, test } from 'vitest';
import { namespace } from '../../../sandbox/objects/core.ts';
import { renderedConfig } from '../../../sandbox/objects/layering.ts';
import { kubeletConf, kubeletConfig, pool } from '../../../sandbox/objects/machine-config.ts';
import { exporterConfigMap, numaOperator, RESTRICTED, SINGLE_NODE } from '../../../sandbox/objects/numa.ts';
import { engineBench } from '../../../test/support/engine-bench.ts';
import { NEW } from '../../../test/support/exporter-configs.ts';
import { DAY_MS, MINUTE_MS } from '../../clock.ts';
import { rteConfig } from './index.ts';

const WITH_OLD_EXCLUDES = 'kubelet:\n  topologyManagerPolicy: single-numa-node\npodExclude:\n- namePattern: a\n';

/** `undoneAfter` lets time pass, puts the wrong content back, and gives the rule's result. */
function fight({ release = '4.18.1', paused = true, content = NEW, asked = RESTRICTED } = {}) {
  const { engine, cluster, clock } = engineBench(rteConfig, [
    namespace('openshift-numaresources'),
    numaOperator({ nodeGroups: [{ poolName: 'cnf' }] }),
    renderedConfig('old', [kubeletConf(SINGLE_NODE)], {}, release),
    pool('cnf', 'old', { paused }),
    kubeletConfig('k', 'cnf', asked),
  ]);
  return async function undoneAfter(ms) {
    clock.jump(ms);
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

test.each([
  ["the operator's values came back on a paused pool", {}, 'poolwarden-rte-hold is probably missing'],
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
