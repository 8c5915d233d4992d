import { createServer } from 'node:http';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { Child, waitFor } from '../../sandbox/processes.ts';
import { readAlerts } from '../../shared/cluster/alertmanager.ts';
import { Settings } from '../../shared/settings.ts';
import { canaryBench } from '../support/canary.ts';
import { folderWithJson } from '../support/files.ts';
import { listening } from '../support/loopback.ts';
import { needs } from '../support/prometheus.ts';

// The rule `canary` asks a real Alertmanager. Its cluster and its clock are in memory.

const PROGRAM = 'prometheus-alertmanager';
const CONFIG = {
  route: { receiver: 'nobody' },
  receivers: [{ name: 'nobody' }],
  inhibit_rules: [{ source_matchers: ['alertname="Maintenance"'], target_matchers: ['alertname="DiskGone"'] }],
};
const WATCHDOG = { alertname: 'Watchdog', severity: 'none' };
const DISK_GONE = { alertname: 'DiskGone', severity: 'critical' };

beforeEach((context) => needs(PROGRAM, context));

async function startAlertmanager() {
  const folder = folderWithJson({ 'config.json': CONFIG });
  const { url, address, close } = await listening(createServer());
  close();
  const flags = [`--config.file=${folder}/config.json`, `--storage.path=${folder}/data`];
  const addresses = [`--web.listen-address=${address}`, `--web.external-url=${url}`, '--cluster.listen-address='];
  const child = new Child(PROGRAM, [...flags, ...addresses], { PATH: process.env.PATH });
  onTestFinished(() => child.stop());
  await waitFor('Alertmanager', () => child.hasExited || child.tail.includes('Listening on'));
  expect(child.hasExited, child.tail).toBe(false);

  async function post(path, body) {
    const headers = { 'content-type': 'application/json' };
    const answer = await fetch(`${url}/api/v2/${path}`, { method: 'POST', headers, body: JSON.stringify(body) });
    expect(answer.status, await answer.text()).toBe(200);
  }
  const endsAt = new Date(Date.now() + 3_600_000).toISOString();
  const bench = canaryBench({ gpu: { canary: '30m' } }, { settings: new Settings({ ALERTMANAGER_URL: url }) });
  const { gpu } = bench;
  return {
    ...{ url, child, gpu },
    fire: (labels) => post('alerts', [{ labels, startsAt: bench.time(), endsAt }]),
    silence({ alertname }) {
      const matchers = [{ name: 'alertname', value: alertname, isRegex: false }];
      return post('silences', { matchers, startsAt: new Date(), endsAt, createdBy: 'test', comment: 'known' });
    },
    async startCanary() {
      gpu.target('reboot');
      expect(await gpu.run()).toBe('AwaitingCanary, admits gpu-0');
      gpu.start(0);
      await gpu.run();
    },
  };
}

async function soaking(before = (_) => {}) {
  const alerts = await startAlertmanager();
  await alerts.fire(WATCHDOG);
  await before(alerts);
  await alerts.startCanary();
  alerts.gpu.update(0);
  await alerts.gpu.run();
  return alerts;
}

test('a new critical alert stops the pool after 15 minutes, until a person accepts it', async () => {
  const { gpu, fire } = await soaking();
  await fire(DISK_GONE);
  expect([await gpu.after(14), await gpu.after(1)]).toEqual(['AwaitingHealth, admits none', 'FaultFound, admits none']);
  expect(gpu.annotation('stopped')).toContain('the critical alert DiskGone is firing');
  gpu.annotate({ stopped: null });
  await gpu.run();
  expect(await gpu.after(30)).toBe('RollingOut, admits all');
});

test('an alert that a slow reboot raised counts from when the node is back', async () => {
  const { gpu, fire, startCanary } = await startAlertmanager();
  await fire(WATCHDOG);
  await startCanary();
  await fire(DISK_GONE);
  await gpu.after(20);
  gpu.update(0);
  expect([await gpu.after(14), await gpu.after(1)]).toEqual(['AwaitingHealth, admits none', 'FaultFound, admits none']);
});

test.each([
  ['fired before the rollout', DISK_GONE, ({ fire }) => fire(DISK_GONE)],
  ['is silenced', DISK_GONE, ({ silence }) => silence(DISK_GONE)],
  ['is inhibited', DISK_GONE, ({ fire }) => fire({ alertname: 'Maintenance', severity: 'info' })],
  ['is a warning', { ...DISK_GONE, severity: 'warning' }, undefined],
  ['is about a node without the change', { ...DISK_GONE, node: 'gpu-2' }, undefined],
])('an alert that %s is no sign', async (_, labels, before) => {
  const { gpu, fire, url } = await soaking(before);
  await fire(labels);
  expect((await readAlerts(url)).map((each) => each.labels)).toContainEqual(labels);
  expect(await gpu.after(30)).toBe('RollingOut, admits all');
});

test('an answer without Watchdog gives no permit, and a silenced Watchdog will do', async () => {
  const { gpu, fire, silence } = await startAlertmanager();
  gpu.target('reboot');
  expect(await gpu.run()).toBe('AwaitingHealth, admits none');
  expect(gpu.message).toContain('the alert Watchdog is missing');
  await silence(WATCHDOG);
  await fire(WATCHDOG);
  expect(await gpu.run()).toBe('AwaitingCanary, admits gpu-0');
});

test('an Alertmanager that is down takes the permit away, and stops nothing', async () => {
  const { gpu, child, url } = await soaking();
  expect(await gpu.after(30)).toBe('RollingOut, admits all');
  await child.stop();
  expect([await gpu.run(), await gpu.after(60)]).toEqual([
    'AwaitingHealth, admits none',
    'HealthUnreadable, admits none',
  ]);
  expect([gpu.annotation('stopped'), gpu.message]).toEqual([undefined, expect.stringContaining(`alerts at ${url}`)]);
});

test('an empty address asks nobody', async () => {
  const { gpu } = canaryBench({ gpu: { canary: '30m' } }, { settings: new Settings({ ALERTMANAGER_URL: '' }) });
  gpu.target('reboot');
  expect(await gpu.run()).toBe('AwaitingCanary, admits gpu-0');
});
