import { expect, test } from 'vitest';
import { proposalHeadline } from '../../../cli/what-if/words.ts';
import { pool } from '../../../sandbox/objects/machine-config.ts';
import {
  cluster,
  config,
  edited,
  named,
  textFile,
  whatIf,
  whatIfReport,
  withFiles,
} from '../../../test/support/what-if.ts';
import { costOf } from '../../rollouts/forecast.ts';
import { costOfImpact, forecastsOf } from './pool-impact.ts';

const free = textFile('/etc/free', 'x', { overwrite: true });

/** Pool worker is paused. Its nodes run a config that has one more file, whose removal needs no reboot. */
const waiting = [
  ...edited(cluster, 'worker', ({ spec, status }) => {
    spec.paused = true;
    Object.assign(status, { configuration: { name: 'old' }, updatedMachineCount: 0, conditions: [] });
  }).map((each) => JSON.parse(JSON.stringify(each).replaceAll('Config":"rendered-worker-1', 'Config":"old'))),
  ...edited([named(cluster, 'rendered-worker-1')], 'rendered-worker-1', ({ metadata, spec }) => {
    metadata.name = 'old';
    spec.config.storage.files.push(free);
  }),
];
const { status: _, ...unpaused } = pool('worker', '');
const unrendered = config('60-unrendered', withFiles(textFile('/etc/other')));

test('a change that is not rendered yet makes the pending cost unknown, although the rendered one needs no reboot', async () => {
  expect((await whatIf(waiting, [unpaused])).worker.pending).toMatchObject({ drain: false, reboot: false });
  expect((await whatIf([...waiting, unrendered], [unpaused])).worker).toMatchObject({
    startsPending: true,
    pending: { drain: null, reboot: null },
  });
});

test('an unknown cost outranks "no reboot" in the same pool', async () => {
  const proxy = { apiVersion: 'config.openshift.io/v1', kind: 'Proxy', metadata: { name: 'cluster' }, spec: {} };
  const report = await whatIfReport(waiting, [unpaused, proxy]);
  const worker = report.pools.find(({ name }) => name === 'worker');
  expect(forecastsOf(worker).map(costOf)).toEqual(['unknown', 'no reboot']);
  expect(costOfImpact(worker)).toBe('unknown');
  expect(proposalHeadline(report)).toMatch(/^The cost is unknown for pools cnf, master, worker\. Deleted/);
});
