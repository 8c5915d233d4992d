import { expect, test } from 'vitest';
import { exitCodeOf } from '../../../cli/commands/what-if.ts';
import { proposalHeadline } from '../../../cli/what-if/words.ts';
import { pool, poolNode } from '../../../sandbox/objects/machine-config.ts';
import { cluster, config, edited, named, textFile, whatIfReport, withFiles } from '../../../test/support/what-if.ts';

const oops = config('60-oops', { kernelArguments: ['oops'] }, 'master');
const free = config('60-free', withFiles(textFile('/etc/free')), 'master');
const { status: _, ...unpaused } = pool('master', '');
const OLD = 'rendered-master-1';

/** Pool master is paused, with `oops` rendered into its target. Node master-0 has these annotations. */
const pending = (annotations = {}) => [
  ...edited(cluster, 'master', ({ spec, status }) => {
    spec.paused = true;
    spec.configuration = { name: 'next', source: [...spec.configuration.source, { name: '60-oops' }] };
    Object.assign(status, { updatedMachineCount: 0, conditions: [] });
  }),
  ...edited([named(cluster, OLD)], OLD, ({ metadata, spec }) => {
    metadata.name = 'next';
    spec.kernelArguments = ['oops'];
  }),
  oops,
  poolNode('master-0', ['master'], OLD, annotations),
];
const CANCELS = 'This change cancels the pending reboot of pool master.';
const REBOOTS = 'This change reboots the nodes of pool master.';

test.each([
  ['alone', []],
  ['with a harmless file', [free]],
])('a revert %s reboots only the node that has the change', async (_, proposal) => {
  const objects = pending({ currentConfig: 'next', desiredConfig: 'next' });
  const { pools } = await whatIfReport(objects, proposal, { deleted: ['mc/60-oops'], isDump: true });
  expect(pools.find(({ name }) => name === 'master')).toMatchObject({
    nodes: { left: 1, total: 2 },
    batches: [['master-0']],
  });
});

test.each([
  ['no node has it', pending(), [], 0, CANCELS],
  ['no node has it, and the pool is unpaused too', pending(), [unpaused], 0, CANCELS],
  [
    'no node has it, and a harmless file is added',
    pending(),
    [free],
    0,
    `This change updates pool master with no drain and no reboot. ${CANCELS}`,
  ],
  ['another argument takes its place', pending(), [config('61', { kernelArguments: ['b'] }, 'master')], 1, REBOOTS],
  ['one node has it', pending({ currentConfig: 'next', desiredConfig: 'next' }), [], 1, REBOOTS],
  ['one node has been sent to it', pending({ desiredConfig: 'next' }), [], 1, REBOOTS],
  ['one node does not say what it runs', pending({ currentConfig: '' }), [], 1, REBOOTS],
  ['the dump lacks one node', pending().filter(({ metadata }) => metadata.name !== 'master-1'), [], 1, REBOOTS],
])('a revert of a pending reboot, where %s', async (_, objects, proposal, code, verdict) => {
  const report = await whatIfReport(objects, proposal, { deleted: ['mc/60-oops'], isDump: true });
  expect([exitCodeOf(report, 'reboot'), proposalHeadline(report)]).toEqual([code, verdict]);
  // The released field still describes the proposal alone.
  expect(report.pools.find(({ name }) => name === 'master').forecast.reboot).toBe(true);
});
