import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import {
  disruptionPolicies,
  imageNamed,
  mcoAnnotations,
  osBuild,
  osConfig,
} from '../../sandbox/objects/machine-config.ts';
import { poolWithChanges, windowInThreeDays } from '../../sandbox/objects/window.ts';
import { waitFor } from '../../sandbox/processes.ts';
import { watchAudit } from '../support/audit.ts';
import { verdicts } from '../support/cli.ts';
import { inSeconds, liveWindow } from '../support/live-window.ts';
import { startProxy } from '../support/proxy.ts';
import { refusePoolWrites, WEBHOOK } from '../support/refusing-webhook.ts';
import { useSandbox } from '../support/sandbox.ts';
import { createSite } from '../support/site.ts';
import { prefixed } from '../support/window.ts';

const t = useSandbox({ overlays: ['standalone'] });
const reasonsOfEvents = async () =>
  (await t.events())
    .filter(({ reason }) => !/^(Forecast|Rollout)/.test(reason))
    .sort((a, b) => a.metadata.resourceVersion - b.metadata.resourceVersion)
    .map(({ reason }) => reason);
const until = (time) => sleep(Date.parse(time) - Date.now() + 20);
const waitUntilSent = (step, count) =>
  waitFor(`${count} nodes to start`, async () => {
    await shop.operator.step();
    return (await shop.sentTo(step)) >= count;
  });
let shop, fn;

beforeEach(async () => {
  shop = await liveWindow(t.sandbox, 'shop', 3);
  fn = await t.start('pool-paused');
  await shop.annotate({ window: windowInThreeDays() });
  await fn.notify(shop.pool);
  await shop.guardIs('closed');
});

test('a harmless change passes, and a reboot waits, rolls in the window and stops at its end', async () => {
  await shop.target('harmless');
  await fn.notify(shop.pool);
  await waitUntilSent('harmless', 3);
  await shop.operator.settle();

  await shop.target('both');
  await shop.operator.settle();
  await fn.notify(shop.pool);
  expect([await shop.sentTo('both'), await shop.isPaused()]).toEqual([0, true]);

  const end = inSeconds(5);
  await shop.annotate({ 'open-until': end });
  await fn.sweep();
  await waitUntilSent('both', 1);
  await until(end);
  await shop.operator.settle();
  await fn.notify(shop.pool);
  expect([await shop.sentTo('both'), await shop.isPaused()]).toEqual([1, true]);
  expect(await reasonsOfEvents()).toEqual([
    'GuardUpdated',
    'ChangePasses',
    'PausedForWindow',
    'WindowOpened',
    'PausedForWindow',
  ]);
});

test('with every function killed in mid-window, no node starts after the end', async () => {
  const end = inSeconds(5);
  await shop.target('reboot');
  await shop.annotate({ 'open-until': end });
  await fn.notify(shop.pool);
  await fn.child.stop('SIGKILL');
  await waitUntilSent('reboot', 1);
  await until(end);
  shop.operator.refusals = 0;
  await shop.operator.settle();
  expect([await shop.sentTo('reboot'), await shop.isPaused(), shop.operator.refusals]).toEqual([1, false, 1]);
});

test('a second change that lands while a harmless one passes starts no node', async () => {
  await shop.target('harmless');
  await fn.notify(shop.pool);
  await waitUntilSent('harmless', 1);
  await shop.target('both');
  await shop.operator.settle();
  // The controller has read the pool before the pause, and goes on regardless.
  await shop.operator.step(() => fn.notify(shop.pool));
  expect([await shop.sentTo('harmless'), await shop.sentTo('both'), await shop.isPaused()]).toEqual([1, 0, true]);
});

test("a foreign unpause starts no node, and an administrator's pause is never lifted", async () => {
  await shop.target('reboot');
  await fn.notify(shop.pool);
  await shop.setPaused(false);
  await shop.operator.settle();
  await fn.notify(shop.pool);
  expect([await shop.sentTo('reboot'), await shop.isPaused()]).toEqual([0, true]);
  expect((await t.events()).find(({ reason }) => reason === 'PauseRestored').message).toMatch(
    /admin unpaused.*window open shop/,
  );

  await shop.setPaused(false);
  await shop.setPaused(true);
  for (const change of [{ 'open-until': inSeconds(600) }, { window: null }]) {
    await shop.annotate(change);
    await fn.sweep();
    expect(await shop.isPaused()).toBe(true);
  }
});

test.each(['the image', 'the window'])(
  'the image hold and a window release only together, with %s first',
  async (first) => {
    const onBuild = await t.start('os-build');
    const build = (...state) => osBuild('b', 'shop', shop.configs.reboot, ...state);
    await shop.annotate({ 'hold-until-image-ready': 'true' });
    await t.admin.apply(osConfig('shop', imageNamed('old')), build('Building'));
    await shop.target('reboot');
    const ends = [
      () => t.admin.apply(osConfig('shop', imageNamed('new'), 'b'), build('Succeeded', imageNamed('new'))),
      () => shop.annotate({ 'open-until': inSeconds(600) }),
    ];
    const paused = [];
    for (const end of [() => {}, ...(first === 'the image' ? ends : ends.toReversed())]) {
      await end();
      await Promise.all([onBuild.notify(build()), fn.notify(shop.pool)]);
      paused.push(await shop.isPaused());
    }
    expect(paused).toEqual([true, true, false]);
  },
);

test('the guard refuses no other pool and no other account, and ends with ignore or with the window', async () => {
  const others = await Promise.all(['sho', 'shop-2', 's.op'].map((name) => liveWindow(t.sandbox, name, 1)));
  expect(await Promise.all([shop.isRefused(t.admin), ...others.map((other) => other.isRefused())])).toEqual(
    Array(4).fill(false),
  );

  await others[2].annotate({ window: 'manual', 'starts-until': '1970-01-01T00:00:00Z' });
  await others[2].guardIs('closed');
  for (const [change, state] of [
    [{ ignore: 'True' }, 'open'],
    [{ ignore: 'false' }, 'closed'],
    [{ window: null }, 'open'],
  ]) {
    await shop.annotate(change);
    await shop.guardIs(state);
  }
});

test("the account may not change a person's settings, or pause a pool that has no window", async () => {
  const account = await t.as('poolwarden-pool-paused');
  const other = poolWithChanges('other', 0).pool;
  await t.admin.apply(other);
  for (const attempt of [
    ...['window', 'freeze', 'open-until', 'window-holds'].map(
      (name) => () => account.annotate(shop.pool, prefixed({ [name]: 'x' })),
    ),
    () => account.annotate(shop.pool, prefixed({ window: null })),
    () => account.patch(shop.pool, { spec: { maxUnavailable: 9 } }),
    () => account.patch(other, { metadata: { annotations: prefixed({ hold: '{}' }) }, spec: { paused: true } }),
  ]) {
    await expect(attempt(), String(attempt)).rejects.toThrow(/denied request: Poolwarden may/);
  }
});

test('a pool without a window or a canary costs no request', async () => {
  await shop.annotate({ window: null });
  await fn.sweep();
  const requests = [];
  for (const SKIP_RULES of ['rte-config,numa-status', 'rte-config,numa-status,window,canary']) {
    const copy = await t.start('pool-paused', { env: { SKIP_RULES } });
    const audit = watchAudit(t.sandbox);
    await copy.notify(shop.pool);
    requests.push((await audit.requests()).map(({ verb, requestURI }) => `${verb} ${requestURI}`).sort());
  }
  expect(requests[1]).toEqual(expect.arrayContaining(requests[0]));
  expect(requests[0].length).toBeLessThanOrEqual(requests[1].length);
});

test('the commands set, open and close a window while no function runs', async () => {
  await t.sandbox.stopFunctions();
  const window = (...words) => t.cli(['window', ...words]);
  expect(await window('set', 'shop', 'Sat 22:00-04:00 Berlin')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"Berlin"'),
  });
  const { code, json } = await window('set', 'shop', ...windowInThreeDays().split(' '), '-o', 'json');
  expect([code, json.openings.length]).toEqual([0, 3]);

  await shop.target('reboot');
  expect((await t.cli(['pools', 'shop', '-o', 'json'])).json.pools[0].window).toEqual({
    open: false,
    ...json.openings[0],
  });
  expect(verdicts((await window('open', 'shop', '--for', '2h', '-o', 'json')).results)).toEqual([
    'window shop changed WindowOpened',
  ]);
  await shop.guardIs('open');
  expect(verdicts((await window('close', 'shop', '-o', 'json')).results)).toEqual([
    'window shop changed PausedForWindow',
  ]);
  await shop.guardIs('closed');
  expect((await window('open', 'shop', '--for', '8d')).code).toBe(2);

  await shop.annotate({ freeze: 'June' });
  expect((await window('open', 'shop', '--for', '2h')).code).toBe(2);
  expect((await t.admin.get(shop.pool)).metadata.annotations).not.toHaveProperty(['poolwarden.dev/open-until']);
});

test('cleanup starts no reboot, and the command that it prints does', async () => {
  await shop.target('reboot');
  await fn.notify(shop.pool);
  await t.sandbox.stopFunctions();
  const { code, results } = await t.cli(['cleanup', '-o', 'json']);
  await shop.operator.settle();
  expect([code, await shop.isPaused(), await shop.sentTo('reboot')]).toEqual([1, true, 0]);

  const { message } = results.find(({ rule }) => rule === 'window');
  expect(message).toContain('3 nodes will drain and reboot');
  await createSite(t.sandbox, '').run(message.slice(message.indexOf('oc patch')));
  await waitUntilSent('reboot', 1);
  expect((await t.admin.get(shop.pool)).metadata.annotations).toBeUndefined();
});

test('a pool that is replaced again and again starts no node, and its window still opens', async () => {
  await shop.target('reboot');
  for (let times = 0; times < 8; times++) {
    await shop.replace({ window: windowInThreeDays() });
    await shop.operator.settle();
    await fn.notify(shop.pool);
    expect(await shop.sentTo('reboot')).toBe(0);
  }
  await shop.annotate({ 'open-until': inSeconds(600) });
  await fn.notify(shop.pool);
  await waitUntilSent('reboot', 1);
});

test('a node that returns with an older config does not ride on a harmless change', async () => {
  await shop.target('harmless');
  await fn.notify(shop.pool);
  const { reboot } = shop.configs;
  await t.admin.annotate(shop.nodes[2], mcoAnnotations({ currentConfig: reboot, desiredConfig: reboot }));
  await waitUntilSent('harmless', 2);
  await shop.operator.settle();
  expect(await shop.notSentTo('harmless')).toEqual(['shop-2']);
  await fn.notify(shop.pool);
  expect(await shop.isPaused()).toBe(true);
});

test('a node without managedFields is refused in an open window, until the cure that pools prints', async () => {
  for (const node of shop.nodes) await t.admin.patch(node, { metadata: { managedFields: [{}] } });
  await shop.target('reboot');
  await shop.annotate({ 'open-until': inSeconds(600) });
  await fn.notify(shop.pool);
  await shop.operator.settle();
  const { code, json } = await t.cli(['pools', '-o', 'json']);
  expect([code, await shop.sentTo('reboot')]).toEqual([1, 0]);
  const { blockers } = json.pools[0];
  expect(blockers).toMatchObject(shop.nodes.map(({ metadata: { name } }) => ({ reason: 'NodeWithoutManagers', name })));
  for (const { message } of blockers) await createSite(t.sandbox, '').run(message.slice(message.indexOf('echo ')));
  await waitUntilSent('reboot', 3);
});

test('the event of an edited node disruption policy ends the passing of a target', async () => {
  await shop.target('harmless');
  await fn.notify(shop.pool);
  await waitUntilSent('harmless', 1);
  const policies = disruptionPolicies({ files: [] });
  await t.admin.apply(policies);
  const source = t.sandbox.manifests.find(
    ({ kind, spec }) => kind === 'ApiServerSource' && spec.sink.ref.name === 'pool-paused',
  );
  expect(source.spec.resources).toContainEqual({ apiVersion: policies.apiVersion, kind: policies.kind });
  await fn.notify(policies);
  await shop.operator.settle();
  expect([await shop.sentTo('harmless'), await shop.isPaused()]).toEqual([1, true]);
  expect(await shop.annotations()).not.toHaveProperty(['poolwarden.dev/passing']);
});

const today = () => [-1, 1].map((days) => inSeconds(days * 86_400).slice(0, 10)).join('..');

test('a freeze without a window holds even a harmless change, and other days are open', async () => {
  await shop.annotate({ window: null, freeze: today() });
  await shop.target('harmless');
  await shop.operator.settle();
  await fn.notify(shop.pool);
  expect([await shop.sentTo('harmless'), await shop.isPaused()]).toEqual([0, true]);
  await shop.annotate({ freeze: '2020-01-01' });
  await shop.target('both');
  await fn.notify(shop.pool);
  await waitUntilSent('both', 3);
});

test.each([
  ['a new freeze', { freeze: today() }],
  ['a window that has become shorter', { window: 'manual' }],
])('%s closes the guard while the ledger fails', async (_, annotations) => {
  await shop.annotate({ window: 'daily 00:00-24:00 UTC' });
  await shop.target('reboot');
  await fn.notify(shop.pool);
  await shop.guardIs('open');
  const proxy = await startProxy(t.sandbox);
  onTestFinished(proxy.close);
  proxy.intercept = ({ path }, forward) => (path.includes('/configmaps') ? { status: 500 } : forward());
  const withoutLedger = await t.start('pool-paused', { server: proxy.url });
  await shop.annotate(annotations);
  await withoutLedger.notify(shop.pool);
  await shop.guardIs('closed');
  expect(await shop.isPaused()).toBe(true);
});

test("a laptop whose clock is an hour fast opens and closes by the API server's", async () => {
  await t.sandbox.stopFunctions();
  const fastDate = `const Real = Date, now = () => Real.now() + 3_600_000;
    globalThis.Date = class extends Real { static now = now; constructor(...given) { super(...(given.length ? given : [now()])); } };`;
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(fastDate)}` };
  // By the laptop's clock, this window is open.
  const [from, to] = [30, 120].map((minutes) => inSeconds(minutes * 60));
  const day = new Date(from).toUTCString().slice(0, 3);
  await shop.annotate({ window: `${day} ${from.slice(11, 16)}-${to.slice(11, 16)} UTC` });
  await shop.target('reboot');

  const before = Date.now();
  expect((await t.cli(['window', 'open', 'shop', '--for', '10m'], env)).code).toBe(0);
  const openedAt = Date.parse((await shop.annotations())['poolwarden.dev/starts-until']) - 600_000;
  expect(openedAt).toBeGreaterThan(before - 2000);
  expect(openedAt).toBeLessThan(Date.now() + 2000);
  await shop.guardIs('open');
  expect((await t.cli(['window', 'close', 'shop'], env)).code).toBe(0);
  await shop.guardIs('closed');
  expect(await shop.isPaused()).toBe(true);
});

test('open says which nodes start and why, and close in a regular opening points to stop', async () => {
  await shop.target('reboot');
  await fn.notify(shop.pool);
  const said = async (...words) => (await t.cli(['window', ...words])).stdout.replace(/\s+/g, ' ');
  const starts = /3 nodes reboot now, for kernelArguments.*: shop-0, shop-1, shop-2\./;
  const before = await t.admin.get(shop.pool);
  expect(await said('open', 'shop', '--for', '1h', '--dry-run')).toMatch(starts);
  expect(await t.admin.get(shop.pool)).toEqual(before);
  expect(await said('open', 'shop', '--for', '1h')).toMatch(starts);
  await waitUntilSent('reboot', 1);
  expect(await said('close', 'shop')).toMatch(/is closed until .* 2 nodes reboot on .*shop-0 has already started/);
  await shop.annotate({ window: 'daily 00:00-24:00 UTC' });
  expect(await said('close', 'shop')).toContain('poolwarden stop shop');
});

test("window set refuses where a webhook refuses the function's writes, and warns if it cannot find out", async () => {
  const lab = await liveWindow(t.sandbox, 'lab', 1);
  await refusePoolWrites(t.admin, lab.pool);
  expect(await t.cli(['window', 'set', 'lab', 'manual'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`Nothing was changed. The admission webhook "${WEBHOOK}" refuses`),
  });
  expect(await lab.annotations()).toEqual({});

  const head = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: 'pool-editor' } };
  const rules = [{ apiGroups: ['machineconfiguration.openshift.io'], resources: ['*'], verbs: ['*'] }];
  const account = { kind: 'ServiceAccount', name: 'editor', namespace: 'default' };
  await t.admin.apply(
    { apiVersion: 'v1', kind: account.kind, metadata: { name: account.name, namespace: account.namespace } },
    { ...head, kind: 'ClusterRole', rules },
    { ...head, kind: 'ClusterRoleBinding', roleRef: { kind: 'ClusterRole', name: 'pool-editor' }, subjects: [account] },
  );
  const KUBECONFIG = await t.sandbox.kubeconfigOf('editor', 'default');
  expect(await t.cli(['window', 'set', 'lab', 'manual'], { KUBECONFIG })).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/It is unknown whether a webhook.*You may not act as/s),
  });
});
