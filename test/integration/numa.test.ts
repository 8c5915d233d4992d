import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { installManifests, policiesInForce } from '../../sandbox/install.ts';
import { kubeletConf, kubeletConfig, machineConfig, pool, poolNode } from '../../sandbox/objects/machine-config.ts';
import { exporterConfigMap, numaOperator, numaStatus, RESTRICTED, SINGLE_NODE } from '../../sandbox/objects/numa.ts';
import { waitFor } from '../../sandbox/processes.ts';
import { controllerClient, NumaOperatorStandIn } from '../../sandbox/stand-ins/numa-operator.ts';
import { watchAudit } from '../support/audit.ts';
import { verdicts } from '../support/cli.ts';
import { useSandbox } from '../support/sandbox.ts';

const t = useSandbox({ overlays: ['numa'] });
const OLD = 'kubelet:\n  topologyManagerPolicy: single-numa-node\n  topologyManagerScope: container\n';
const NEW = 'kubelet:\n  topologyManagerPolicy: restricted\n  topologyManagerScope: pod\n';
const FLAT = 'podExcludes: null\ntopologyManagerPolicy: single-numa-node\ntopologyManagerScope: container\n';
const cnf = pool('cnf', 'rendered-old');
const resource = numaOperator({ nodeGroups: [{ poolName: 'cnf' }] });
const exported = async (name = 'cnf') => (await t.admin.get(exporterConfigMap(name)))?.data['config.yaml'];
const only = (rule, results) => verdicts(results.filter((result) => result.rule === rule));

/** The policy reads pools from a cache, so ask it until it has caught up. */
async function setPool(name, patch, isHeld) {
  await t.admin.patch(pool(name, ''), patch);
  const client = await controllerClient(t.sandbox, 'kube-system', 'generic-garbage-collector');
  const body = exporterConfigMap(name, '', { name: 'probe' });
  const isRefused = () =>
    client.api.call('POST', '/api/v1/namespaces/openshift-numaresources/configmaps?dryRun=All', { body }).then(
      () => false,
      (error) => error.message.includes('Poolwarden holds'),
    );
  await waitFor('the policy to see the pool', async () => (await isRefused()) === isHeld);
  return client;
}
const pause = (name, paused) => setPool(name, { spec: { paused } }, paused);

beforeEach(() =>
  t.admin.apply(
    machineConfig('rendered-old', [kubeletConf(SINGLE_NODE)]),
    machineConfig('rendered-new', [kubeletConf(RESTRICTED)]),
    cnf,
    kubeletConfig('k', 'cnf', SINGLE_NODE),
    resource,
  ),
);

test('a pause outlasts a KubeletConfig edit, a new node group and an upgrade of the operator', async () => {
  const [onPool, onKubeletConfig, onResource] = await Promise.all(
    ['pool-paused', 'kubelet-config', 'numa-operator'].map((name) => t.start(name)),
  );
  const operator = Object.assign(await NumaOperatorStandIn.start(t.sandbox), { layout: 'flat' });
  await t.admin.patch(resource, { status: numaStatus('4.17', ['cnf']) }, 'status');
  await pause('cnf', false);
  expect(await operator.export('cnf', SINGLE_NODE)).toBe(true);
  const audit = watchAudit(t.sandbox);
  const configMapWrites = async () => (await audit.writes()).filter((write) => write.includes('configmaps'));

  const collector = await pause('cnf', true);
  await onPool.notify(cnf);
  await t.admin.apply(kubeletConfig('k', 'cnf', RESTRICTED));
  expect(await operator.export('cnf', RESTRICTED)).toBe(false);
  await expect(collector.remove(exporterConfigMap('cnf'))).rejects.toThrow('is paused');
  await onKubeletConfig.notify(kubeletConfig('k', 'cnf'));
  expect([await exported(), await configMapWrites()]).toEqual([FLAT, []]);

  await t.admin.apply(pool('rt', 'rendered-old', { to: 'rendered-new' }), kubeletConfig('k2', 'rt', RESTRICTED));
  await pause('rt', true);
  await t.admin.patch(resource, { spec: { nodeGroups: [{ poolName: 'cnf' }, { poolName: 'rt' }] } });
  expect(await operator.export('rt', RESTRICTED)).toBe(false);
  await onResource.notify(resource);
  expect(await exported('rt')).toBe(FLAT);

  operator.layout = 'nested';
  await t.admin.patch(resource, { status: numaStatus('4.22', ['cnf', 'rt'], {}, 2) }, 'status');
  expect(await operator.export('cnf', RESTRICTED)).toBe(false);
  await onResource.notify(resource);
  expect([await exported(), await exported('rt')]).toEqual([OLD, OLD]);

  await pause('cnf', false);
  await onPool.notify(cnf);
  expect([await exported(), await operator.export('cnf', RESTRICTED), await exported()]).toEqual([NEW, true, NEW]);

  await pause('cnf', true);
  await onPool.notify(cnf);
  expect([await exported(), await operator.export('cnf', RESTRICTED)]).toEqual([OLD, false]);
  expect(await configMapWrites()).toHaveLength(5);

  await setPool('cnf', { metadata: { annotations: { 'poolwarden.dev/ignore': 'true' } } }, false);
  await operator.export('cnf', RESTRICTED);
  await onPool.notify(cnf);
  expect(await exported()).toBe(NEW);
});

test('without the policy, the fight ends after our first undone write, whichever function sees it', async () => {
  const hold = t.sandbox.manifests.filter(({ metadata }) => metadata.name === 'poolwarden-rte-hold');
  onTestFinished(() => installManifests(t.admin, hold));
  for (const object of hold) await t.admin.remove(object);
  await policiesInForce(t.admin);
  await t.admin.patch(cnf, { spec: { paused: true } });
  const [operator, audit] = [await NumaOperatorStandIn.start(t.sandbox), watchAudit(t.sandbox)];
  const functions = await Promise.all(['pool-paused', 'kubelet-config', 'numa-operator'].map((name) => t.start(name)));
  for (const fn of [...functions, ...functions]) {
    expect(await operator.export('cnf', RESTRICTED)).toBe(true);
    await fn.sweep();
  }
  expect(await audit.writes()).toEqual(['patch configmaps/numaresourcesoperator-cnf']);
  expect((await t.events()).filter(({ type }) => type === 'Warning')).toMatchObject([
    { reason: 'BudgetSpent', message: expect.stringMatching(/policy poolwarden-rte-hold is probably missing/) },
  ]);
});

test('a ConfigMap that is deleted again is not created again', async () => {
  const fn = await t.start('kubelet-config');
  expect(verdicts(await t.retry(fn, { name: 'k' }))).toEqual(['rte-config cnf changed ConfigMissing']);
  await t.admin.remove(exporterConfigMap('cnf'));
  expect(verdicts(await t.retry(fn, { name: 'k' }))).toEqual(['rte-config cnf blocked BudgetSpent']);
  expect(verdicts(await t.retry(fn, { name: 'typo', force: true }))).toEqual(['rte-config typo unchanged NotFound']);
});

test('going back to earlier pod excludes is a new wish, not a fight', async () => {
  const [fn, outcomes] = [await t.start('numa-operator'), []];
  for (const podExcludes of [null, [{ namespace: 'a', name: 'b' }], null]) {
    await t.admin.patch(resource, { spec: { podExcludes } });
    outcomes.push((await t.retry(fn)).find(({ rule }) => rule === 'rte-config').outcome);
  }
  expect([outcomes, await exported()]).toEqual([Array(3).fill('changed'), OLD]);
});

test('our condition comes and goes with each pause, but not back once the operator has dropped it', async () => {
  const status = numaStatus('4.17', ['cnf']);
  await t.admin.patch(resource, { status }, 'status');
  const fn = await t.start('pool-paused');
  const after = async (paused) => {
    await t.admin.patch(cnf, { spec: { paused } });
    return only('numa-status', await t.retry(fn, { name: 'cnf' }))[0]
      .split(' ')
      .slice(2)
      .join(' ');
  };
  expect([await after(true), await after(false), await after(true)]).toEqual([
    'changed PauseAnnounced',
    'changed PauseEnded',
    'changed PauseAnnounced',
  ]);
  await t.admin.patch(resource, { status }, 'status');
  expect([await after(true), await after(false), await after(true)]).toEqual([
    'unchanged PoolsPaused',
    'unchanged StatusCurrent',
    'unchanged PoolsPaused',
  ]);
});

test('the policies let the account correct a config, and do nothing else', async () => {
  const status = numaStatus('4.22', ['cnf'], { infoRefreshPeriod: '1s' });
  await t.admin.apply({ ...resource, status }, exporterConfigMap('cnf', OLD));
  expect(only('numa-status', await t.retry(await t.start('numa-operator')))).toEqual([
    'numa-status numaresourcesoperator changed StatusStale',
  ]);

  const account = await t.as('poolwarden-numa-operator');
  const create = (body) => account.api.call('POST', '/api/v1/namespaces/openshift-numaresources/configmaps', { body });
  for (const attempt of [
    () => create(exporterConfigMap('x', OLD, { name: 'operator-settings' })),
    () => create({ ...exporterConfigMap('x'), data: { other: '' } }),
    () => account.patch(exporterConfigMap('cnf'), { data: { other: '' } }),
    () => account.annotate(exporterConfigMap('cnf'), { 'poolwarden.dev/managed': 'true' }),
    () => account.patch(resource, { status: { conditions: status.conditions.slice(1) } }, 'status'),
    () => account.patch(resource, { status: { machineconfigpools: [] } }, 'status'),
    () => account.patch(resource, { status: { daemonsets: [{ name: 'x' }] } }, 'status'),
  ]) {
    await expect(attempt(), String(attempt)).rejects.toThrow(/denied request: Poolwarden may/);
  }
  await expect(account.patch(resource, { spec: { logLevel: 'Debug' } })).rejects.toThrow('cannot patch');
});

test('a sweep that writes to many pools lists the pools and the nodes once', async () => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
  await t.admin.apply(
    ...names.flatMap((name) => [
      pool(name, 'rendered-old', { to: 'rendered-new', paused: true, nodes: 1 }),
      poolNode(name, [name], 'rendered-old'),
    ]),
    numaOperator({ nodeGroups: names.map((poolName) => ({ poolName })) }),
  );
  const [fn, audit] = [await t.start('pool-paused'), watchAudit(t.sandbox)];
  await fn.sweep();
  expect(await audit.writes()).toHaveLength(2 * names.length);
  const listed = (await audit.requests())
    .filter(({ verb }) => verb === 'list')
    .map(({ objectRef }) => objectRef.resource);
  expect(listed.filter((resource) => ['machineconfigpools', 'nodes'].includes(resource))).toEqual([
    'machineconfigpools',
    'nodes',
  ]);
});
