import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { metricsOf, readAgain } from '../../cli/commands/exporter.ts';
import { connect } from '../../cli/connect.ts';
import { packageRoot } from '../../sandbox/package-files.ts';
import { parseDocuments } from '../../shared/yaml.ts';
import { watchAudit } from '../support/audit.ts';
import { fileWith } from '../support/files.ts';
import { liveWindow } from '../support/live-window.ts';
import { codeBlocks } from '../support/manual.ts';
import { needs, shippedRules } from '../support/prometheus.ts';
import { useSandbox } from '../support/sandbox.ts';
import { spentBudget } from '../support/window.ts';

const t = useSandbox({ overlays: ['standalone'] });
const EVENTS_SOURCE = 'docs/examples/events-source.yaml';
const poolMetrics = async () => {
  const reading = await readAgain(connect({ kubeconfig: t.sandbox.kubeconfig }), 'poolwarden', { pools: [] });
  expect(reading.failure).toBeUndefined();
  const page = await metricsOf(reading).metrics();
  return page.match(/(?<=^poolwarden_pool_)(reboots|stopped|canary).*/gm) ?? [];
};

/** A daily window that opens on the hour, in two to three hours. */
function windowSoon() {
  const start = (Math.floor(Date.now() / 3_600_000) + 3) * 3600;
  const hour = new Date(start * 1000).getUTCHours();
  return { start, window: `daily ${hour}:00-${hour + 1}:00 UTC` };
}

test('status names what will block the next reboots, and a pool without a window is not asked about', async () => {
  const shop = await liveWindow(t.sandbox, 'shop', 2);
  const [budget, pod] = spentBudget('shop-1');
  await t.admin.apply({
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name: 'default', namespace: 'default' },
  });
  await t.admin.apply(budget, pod);
  await t.admin.patch(shop.nodes[0], { spec: { unschedulable: true } });
  await shop.target('reboot');
  await t.admin.patch(shop.pool, { status: { updatedMachineCount: 0 } }, 'status');
  const fn = await t.start('pool-paused');
  const audit = watchAudit(t.sandbox);
  await fn.sweep();
  const asked = (await audit.requests()).map(({ objectRef }) => objectRef?.resource);
  expect(asked).toContain('nodes');
  expect(asked.filter((resource) => resource?.startsWith('pod'))).toEqual([]);

  const { start, window } = windowSoon();
  await shop.annotate({ window });
  // The first sweep arms the window, and what it wrote wakes the function again.
  await fn.sweep();
  await fn.notify(shop.pool);
  const findings = async () =>
    (await t.cli(['status', '-o', 'json'])).json.results.filter(({ rule }) => rule === 'pool-health');
  expect(await findings()).toMatchObject([{ key: 'shop', outcome: 'blocked', reason: 'RebootsWillBeBlocked' }]);
  const { code, stdout } = await t.cli(['status']);
  expect(code).toBe(1);
  expect(stdout.replace(/\s+/g, ' ')).toMatch(/2 nodes reboot on .*default\/db allows no disruption.*uncordon shop-0/);
  expect(await poolMetrics()).toEqual([`reboots_due_timestamp_seconds{pool="shop",nodes="2"} ${start}`]);

  await t.admin.patch(shop.nodes[0], { spec: { unschedulable: false } });
  await fn.sweep();
  expect(await findings()).toMatchObject([{ message: expect.stringContaining('covers pod db on node shop-1') }]);
  await t.admin.patch(budget, { status: { disruptionsAllowed: 1 } }, 'status');
  await fn.sweep();
  expect(await findings()).toEqual([]);
  expect((await t.events()).filter(({ reason }) => reason === 'RebootsWillBeBlocked')).toHaveLength(1);
});

test('the metrics show the stage of a canary, and a stop in place of the reboots that were due', async () => {
  const shop = await liveWindow(t.sandbox, 'shop', 2);
  await shop.annotate({ window: windowSoon().window, canary: '30m' });
  await shop.target('reboot');
  await t.admin.patch(shop.pool, { status: { updatedMachineCount: 0 } }, 'status');
  const fn = await t.start('pool-paused');
  await fn.sweep();
  const stage = 'canary_stage{pool="shop",stage="waiting"} 1';
  expect(await poolMetrics()).toEqual([stage, expect.stringContaining('reboots_due')]);

  expect((await t.cli(['stop', 'shop'])).code).toBe(0);
  expect(await poolMetrics()).toEqual([stage, expect.stringContaining('{pool="shop",stopped_by="person"}')]);
});

test("the manual's ApiServerSource is valid, and its account sees the Events of functions and commands alone", async () => {
  const objects = parseDocuments(readFileSync(join(packageRoot(), EVENTS_SOURCE), 'utf8'), EVENTS_SOURCE);
  const [source] = objects;
  await t.admin.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'ops' } });
  await t.admin.apply(...objects);
  const { spec, metadata } = await t.admin.get(source);
  expect(spec).toEqual(source.spec);

  const shop = await liveWindow(t.sandbox, 'shop', 1);
  await shop.target('reboot');
  await shop.operator.step();
  await (await t.start('pool-paused')).sweep();
  await t.cli(['stop', 'shop']);
  const other = { name: 'other', namespace: 'default' };
  await t.admin.apply({ apiVersion: 'v1', kind: 'Event', metadata: other, involvedObject: other, reason: 'Other' });

  // Knative does not run here. These are the requests that its check of permissions and its adapter need.
  const selectorOf = ({ matchLabels }) => encodeURIComponent(Object.entries(matchLabels)[0].join('='));
  const namespaces = await t.admin.api.call(
    'GET',
    `/api/v1/namespaces?labelSelector=${selectorOf(spec.namespaceSelector)}`,
  );
  expect(namespaces.items).toHaveLength(1);
  const path = `/api/v1/namespaces/${namespaces.items[0].metadata.name}/events`;
  const adapter = await t.as(spec.serviceAccountName, metadata.namespace);
  const { items } = await adapter.api.call('GET', `${path}?labelSelector=${selectorOf(spec.resources[0].selector)}`);
  const reasons = items.map(({ reason }) => reason);
  expect(reasons).toEqual(expect.arrayContaining(['RolloutStarted', 'PoolStopped']));
  expect([...reasons, 'Other'].sort()).toEqual((await t.events()).map(({ reason }) => reason).sort());
  await adapter.api.call('GET', `${path}/${items[0].metadata.name}`);
  (await adapter.watch(spec.resources[0], 'default', 'poolwarden.dev/event')).on('error', () => {}).destroy();
});

test("the manual's route takes each of Poolwarden's alerts, and no other", (context) => {
  needs('amtool', context);
  const route = codeBlocks('docs/monitoring.md', 'yaml').find((block) => block.includes('receivers:'));
  const file = fileWith('alertmanager.yaml', route);
  const amtool = (...args) => spawnSync('amtool', args, { encoding: 'utf8' });
  expect(amtool('check-config', file)).toMatchObject({ status: 0, stdout: expect.stringContaining('SUCCESS') });
  const receiverOf = (alert) =>
    amtool('config', 'routes', 'test', `--config.file=${file}`, `alertname=${alert}`).stdout.trim();
  for (const { alert } of shippedRules.groups[0].rules) expect(receiverOf(alert), alert).toBe('pool-admins');
  expect(receiverOf('Watchdog')).toBe('default');
});
