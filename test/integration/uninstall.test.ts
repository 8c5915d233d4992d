import { expect, test } from 'vitest';
import { policiesInForce } from '../../sandbox/install.ts';
import {
  imageNamed,
  namespace,
  osBuild,
  osConfig,
  pool,
  poolNode,
  renderedConfig,
} from '../../sandbox/objects/machine-config.ts';
import { windowInThreeDays } from '../../sandbox/objects/window.ts';
import { numaOperator } from '../../sandbox/stand-ins/numa-operator.ts';
import { numaAccount, useInstaller } from '../support/installer.ts';
import { liveWindow } from '../support/live-window.ts';
import { refusePoolWrites, WEBHOOK } from '../support/refusing-webhook.ts';
import { createSite } from '../support/site.ts';

const t = useInstaller();

async function enforcing() {
  await t.admin.apply(numaAccount());
  expect((await t.install('--cluster', 'standalone', '--enforce', '--alerts')).code).toBe(0);
  await policiesInForce(t.admin);
  return t.start('pool-paused');
}

async function expectObserveRefused(advice) {
  const before = await t.installed();
  expect(await t.install('--observe')).toMatchObject({ code: 2, stderr: expect.stringContaining(advice) });
  expect(await t.installed()).toEqual(before);
}

test('a pool that only the guard holds refuses observe mode, and is paused before the guard goes', async () => {
  const fn = await enforcing();
  const shop = await liveWindow(t.sandbox, 'shop', 3);
  await shop.annotate({ window: windowInThreeDays() });
  await fn.notify(shop.pool);
  await t.sandbox.stopFunctions();
  await shop.guardIs('closed');
  await shop.target('reboot');
  await expectObserveRefused('oc annotate machineconfigpool shop poolwarden.dev/window-');

  const before = await t.installed();
  const dry = await t.run('uninstall', '--dry-run');
  expect(dry.stdout).toContain('Pool shop loses its maintenance window, and stays paused');
  expect([await t.installed(), await shop.isPaused()]).toEqual([before, false]);

  let isDone = false;
  const running = t.run('uninstall').finally(() => {
    isDone = true;
  });
  while (!isDone) await shop.operator.settle();
  await shop.guardIs('open');
  await shop.operator.settle();
  expect(await running).toMatchObject({ code: 1, stdout: expect.stringContaining('oc patch machineconfigpool') });
  expect([await shop.isPaused(), await shop.sentTo('reboot')]).toEqual([true, 0]);
  expect(await t.installed()).toEqual({});
});

test('a pool with a canary refuses observe mode, and stays paused after an uninstall, which deletes its baseline', async () => {
  const fn = await enforcing();
  const [gpu, lab] = [await liveWindow(t.sandbox, 'gpu', 3), await liveWindow(t.sandbox, 'lab', 1)];
  await gpu.annotate({ canary: '30m', after: 'lab' });
  await gpu.target('reboot');
  await fn.sweep();
  await t.sandbox.stopFunctions();
  await expectObserveRefused('oc annotate machineconfigpool gpu poolwarden.dev/canary- poolwarden.dev/after-');
  const soakOfLab = async () => (await t.admin.get(lab.pool)).metadata.annotations?.['poolwarden.dev/soak'];
  expect(await soakOfLab()).toBeDefined();

  const { stdout } = await t.run('uninstall', '--dry-run');
  expect(stdout).toContain('Pool gpu loses its canary, and stays paused');
  expect(stdout).toContain('delete ConfigMap poolwarden/poolwarden-baseline-');
  expect(await t.run('uninstall')).toMatchObject({ code: 1 });
  const left = Object.keys(await t.installed()).filter((id) => !id.includes('/poolwarden-rollouts-'));
  expect([await gpu.isPaused(), await soakOfLab(), left]).toEqual([true, undefined, []]);
  await Promise.all([gpu, lab].map((each) => t.admin.remove(each.pool)));
});

test('every stop outlasts an uninstall, also one that only the guard holds, and resume still ends it', async () => {
  await enforcing();
  await t.sandbox.stopFunctions();
  const annotations = { master: {}, ignored: { ignore: 'true' }, plain: {}, paused: { freeze: '2020-01-01' } };
  const pools = [];
  for (const [name, own] of Object.entries(annotations)) {
    const each = await liveWindow(t.sandbox, name, 1);
    await each.annotate({ ...own, stopped: 'INC42' });
    await each.guardIs('closed');
    await each.target('reboot');
    pools.push(each);
  }
  await t.run('stop', 'paused');
  await expectObserveRefused('poolwarden stop master');
  await expectObserveRefused('oc annotate machineconfigpool paused poolwarden.dev/freeze-');
  const ofEach = (read) => Promise.all(pools.map(read));
  const { results } = await t.run('cleanup', '--dry-run', '-o', 'json');
  expect(results.flatMap(({ writes }) => writes.map(({ name }) => name)).sort()).toEqual([
    'ignored',
    'master',
    'plain',
  ]);
  expect(await ofEach((each) => each.isPaused())).toEqual([false, false, false, true]);

  let isDone = false;
  const running = t.run('uninstall').finally(() => {
    isDone = true;
  });
  while (!isDone) await ofEach((each) => each.operator.settle());
  const { code, stdout } = await running;
  const left = Object.keys(await t.installed()).filter((id) => !id.includes('/poolwarden-rollouts-'));
  expect([code, stdout.match(/stays stopped/g).length, left]).toEqual([0, 4, []]);
  expect((await t.run('cleanup')).code).toBe(0);
  await ofEach((each) => each.guardIs('open').then(() => each.operator.settle()));
  expect(await ofEach((each) => each.sentTo('reboot'))).toEqual([0, 0, 0, 0]);

  expect((await t.run('resume', '--all')).code).toBe(0);
  expect(await ofEach((each) => each.isPaused())).toEqual([false, false, false, false]);
});

test('observe mode keeps a stop, and says that it becomes only a pause', async () => {
  await enforcing();
  const shop = await liveWindow(t.sandbox, 'shop', 1);
  await t.run('stop', 'shop');
  await shop.annotate({ canary: '1h', after: 'master' });
  await expectObserveRefused('shop poolwarden.dev/canary- poolwarden.dev/after-');
  expect((await t.run('uninstall', '--dry-run')).stdout).toContain('Pool shop loses its canary, and stays stopped');
  await shop.annotate({ canary: null, after: null });
  expect(await t.install('--observe')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Pool shop stays stopped. Without the guard that is only a pause'),
  });
  expect(await shop.isPaused()).toBe(true);
  expect(Object.keys(await t.installed()).filter((id) => id.startsWith('ValidatingAdmissionPolicy'))).toEqual([]);
});

test("enforce mode is refused where a webhook refuses the function's writes, and closes no pool", async () => {
  const shop = await liveWindow(t.sandbox, 'shop', 1);
  await shop.annotate({ window: 'manual' });
  await refusePoolWrites(t.admin, shop.pool);
  const refused = { code: 2, stderr: expect.stringContaining(`"${WEBHOOK}" refuses the writes of the function`) };
  expect(await t.install('--enforce', '--dry-run')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('It is unknown whether a webhook refuses'),
  });
  expect([await t.install('--enforce'), await t.installed()]).toEqual([expect.objectContaining(refused), {}]);

  expect((await t.install('--observe')).code).toBe(0);
  const observing = await t.installed();
  expect([await t.install('--enforce'), await t.installed()]).toEqual([expect.objectContaining(refused), observing]);
  expect(await shop.isRefused()).toBe(false);
});

test('an installation that such a webhook has come to refuse is told which windows to remove', async () => {
  await enforcing();
  const shop = await liveWindow(t.sandbox, 'shop', 1);
  await shop.annotate({ window: 'manual' });
  await refusePoolWrites(t.admin, shop.pool);
  const { code, stderr } = await t.install();
  expect([code, stderr]).toEqual([
    2,
    expect.stringContaining('oc annotate machineconfigpool shop poolwarden.dev/window-'),
  ]);
});

test('a pool that is held for its image refuses observe mode, and its release is announced first', async () => {
  const fn = await enforcing();
  const edge = pool('edge', 'rendered-edge-1', { nodes: 1 });
  await t.admin.apply(
    renderedConfig('rendered-edge-1'),
    renderedConfig('rendered-edge-2', [], { extensions: ['usbguard'] }),
    osBuild('edge-2', 'edge', 'rendered-edge-2', 'Building'),
    osConfig('edge', imageNamed('1')),
    poolNode('edge-0', ['edge'], 'rendered-edge-1', { currentImage: imageNamed('1') }),
    edge,
  );
  await t.admin.patch(edge, {
    metadata: { annotations: { 'poolwarden.dev/hold-until-image-ready': 'true' } },
    spec: { configuration: { name: 'rendered-edge-2' } },
  });
  await fn.notify(edge);
  await t.sandbox.stopFunctions();
  await expectObserveRefused('Poolwarden has paused pool');

  const { code, stdout } = await t.run('uninstall');
  expect(stdout).toMatch(/Pool edge is unpaused\. Its nodes may then drain and reboot.*patch MachineConfigPool edge/s);
  const { spec, metadata } = await t.admin.get(edge);
  expect([code, spec.paused, Object.keys(metadata.annotations)]).toEqual([
    0,
    false,
    ['poolwarden.dev/hold-until-image-ready'],
  ]);
  expect((await t.run('uninstall')).code).toBe(0);
});

test("the namespace stays with the history and a person's Secret, and the printed command removes it", async () => {
  const fn = await enforcing();
  await t.admin.apply(renderedConfig('a'), renderedConfig('b'), poolNode('n', ['worker'], 'a'));
  await t.admin.apply(pool('worker', 'a', { nodes: 1, to: 'b' }));
  await fn.sweep();
  await t.sandbox.stopFunctions();
  const history = Object.entries(await t.installed()).filter(([id]) => id.includes('/poolwarden-rollouts-'));
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'registry', namespace: 'poolwarden' } };
  await t.admin.apply(secret);
  const { code, stdout } = await t.run('uninstall');
  const { metadata } = await t.admin.get(namespace('poolwarden'));
  expect([code, metadata.deletionTimestamp, await t.admin.get(secret)]).toMatchObject([0, undefined, secret]);
  expect([history.length, Object.entries(await t.installed())]).toEqual([1, history]);
  expect((await t.run('uninstall')).stdout).toContain('is not installed');
  expect((await t.install('--dry-run')).stdout).toContain('This is a first install.');

  // The sandbox has no controller that empties a namespace, so the command cannot wait for that.
  await createSite(t.sandbox, '').run(`${stdout.trim().split('\n').at(-1)} --wait=false`);
  expect(await t.install()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('is still being deleted'),
  });
});

test("objects that only have names like Poolwarden's outlast an install and an uninstall", async () => {
  const role = (name, namespace, labels) => ({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: namespace ? 'Role' : 'ClusterRole',
    metadata: { name, namespace, labels },
  });
  await t.admin.apply(
    namespace('team'),
    role('poolwarden-pool-paused', 'team'),
    role('poolwarden-os-build-rollout-mine'),
    role('poolwarden-mine', 'team', { 'app.kubernetes.io/part-of': 'poolwarden' }),
  );
  const theirs = await t.installed();
  expect(await t.install('--cluster', 'hosted')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('This is a first install.'),
  });
  expect([(await t.run('uninstall')).code, await t.installed()]).toEqual([0, theirs]);
});

test('a paused NUMA pool is named before it loses the hold policy, and no other pool is', async () => {
  await t.admin.apply(
    numaAccount(),
    numaOperator({ nodeGroups: [{ poolName: 'cnf' }, { poolName: 'running' }] }),
    ...['cnf', 'running', 'plain'].map((name) => pool(name, `rendered-${name}-1`, { paused: name !== 'running' })),
  );
  function named({ code, stdout, stderr }) {
    expect(code, stdout + stderr).toBe(0);
    return stdout.match(/(?<=Pool )\w+(?= is paused, and loses the hold)/g);
  }
  expect(named(await t.install('--enforce'))).toBeNull();
  expect(named(await t.install())).toBeNull();
  expect(named(await t.run('uninstall', '--dry-run'))).toEqual(['cnf']);
  expect(named(await t.install('--observe'))).toEqual(['cnf']);
  expect(named(await t.run('uninstall', '--dry-run'))).toBeNull();
});

test('on a terminal, uninstall changes nothing until the answer is yes', async () => {
  await t.install('--cluster', 'standalone');
  const before = await t.installed();
  // A pipe stands in for the terminal.
  const env = { NODE_OPTIONS: '--import=data:text/javascript,process.stdin.isTTY=true' };
  for (const answer of ['no\n', '\n', 'yesterday\n', '']) {
    const refused = { code: 1, stdout: expect.stringContaining('Nothing was changed') };
    expect(await t.cli(['uninstall'], env, answer), JSON.stringify(answer)).toMatchObject(refused);
  }
  expect(await t.installed()).toEqual(before);
  expect([(await t.cli(['uninstall'], env, 'Yes\n')).code, await t.installed()]).toEqual([0, {}]);
});

test('a namespace that a person made is left alone when nothing is installed', async () => {
  await t.admin.apply(namespace('poolwarden'));
  expect(await t.run('uninstall')).toMatchObject({ code: 0, stdout: expect.stringContaining('is not installed') });
  expect((await t.admin.get(namespace('poolwarden'))).metadata.deletionTimestamp).toBeUndefined();
});
