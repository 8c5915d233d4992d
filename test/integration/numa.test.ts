import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { EventSources } from '../../sandbox/event-sources.ts';
import { installManifests, policiesInForce } from '../../sandbox/install.ts';
import {
  condition,
  kubeletConf,
  kubeletConfig,
  machineConfig,
  pool,
  poolNode,
} from '../../sandbox/objects/machine-config.ts';
import { waitFor } from '../../sandbox/processes.ts';
import { controllerClient } from '../../sandbox/sandbox.ts';
import {
  exporterConfigMap,
  NumaOperatorStandIn,
  numaOperator,
  numaStatus,
  RESTRICTED,
  SINGLE_NODE,
} from '../../sandbox/stand-ins/numa-operator.ts';
import { watchAudit } from '../support/audit.ts';
import { verdicts } from '../support/cli.ts';
import { FLAT, NEW, OLD } from '../support/exporter-configs.ts';
import { useSandbox } from '../support/sandbox.ts';

const t = useSandbox({ overlays: ['numa'] });
const CNF = 'numaresourcesoperator-cnf';
const RT = 'numaresourcesoperator-rt';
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
      (error) => error.message.includes('Poolwarden keeps the topology settings'),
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
  const operator = Object.assign(await NumaOperatorStandIn.start(t.sandbox), { release: '4.17' });
  await t.admin.patch(resource, { status: numaStatus('4.17', ['cnf']) }, 'status');
  await pause('cnf', false);
  expect(await operator.reconcile()).toEqual([]);
  const audit = watchAudit(t.sandbox);
  const configMapWrites = async () => (await audit.writes()).filter((write) => write.includes('configmaps'));

  const collector = await pause('cnf', true);
  await onPool.notify(cnf);
  await t.admin.apply(kubeletConfig('k', 'cnf', RESTRICTED));
  expect(await operator.reconcile()).toEqual([CNF]);
  await expect(collector.remove(exporterConfigMap('cnf'))).rejects.toThrow('is paused');
  await onKubeletConfig.notify(kubeletConfig('k', 'cnf'));
  expect([await exported(), await configMapWrites()]).toEqual([FLAT, []]);
  await onPool.notify(cnf);
  expect((await t.events()).filter(({ reason }) => reason === 'ChangeWithheld')).toMatchObject([
    { type: 'Normal', involvedObject: { name: 'cnf' } },
  ]);

  await t.admin.apply(pool('rt', 'rendered-old', { to: 'rendered-new' }), kubeletConfig('k2', 'rt', RESTRICTED));
  await pause('rt', true);
  await t.admin.patch(resource, { spec: { nodeGroups: [{ poolName: 'cnf' }, { poolName: 'rt' }] } });
  expect(await operator.reconcile()).toEqual([CNF, RT]);
  await onResource.notify(resource);
  expect(await exported('rt')).toBe(FLAT);

  operator.release = '4.22';
  await t.admin.patch(resource, { status: numaStatus('4.22', ['cnf', 'rt'], {}, 2) }, 'status');
  expect(await operator.reconcile()).toEqual([CNF, RT]);
  await onResource.notify(resource);
  expect([await exported(), await exported('rt')]).toEqual([OLD, OLD]);

  await pause('cnf', false);
  await onPool.notify(cnf);
  expect([await exported(), await operator.reconcile(), await exported()]).toEqual([NEW, [RT], NEW]);

  await pause('cnf', true);
  await onPool.notify(cnf);
  expect([await exported(), await operator.reconcile()]).toEqual([OLD, [CNF, RT]]);
  expect(await configMapWrites()).toHaveLength(5);

  await setPool('cnf', { metadata: { annotations: { 'poolwarden.dev/ignore': 'TRUE' } } }, false);
  await operator.reconcile();
  await onPool.notify(cnf);
  expect(await exported()).toBe(NEW);
});

test('without the policy, the fight ends after our second undone write, whichever function sees it', async () => {
  const hold = t.sandbox.manifests.filter(({ metadata }) => metadata.name === 'poolwarden-rte-hold');
  onTestFinished(() => installManifests(t.admin, hold));
  for (const object of hold) await t.admin.remove(object);
  await policiesInForce(t.admin);
  await t.admin.patch(cnf, { spec: { paused: true } });
  await t.admin.apply(kubeletConfig('k', 'cnf', RESTRICTED));
  const operator = await NumaOperatorStandIn.start(t.sandbox);
  const audit = watchAudit(t.sandbox);
  // No Machine Config Operator processes the KubeletConfig here, and pool-health would report that.
  const env = { SKIP_RULES: 'pool-health' };
  const functions = await Promise.all(
    ['pool-paused', 'kubelet-config', 'numa-operator'].map((name) => t.start(name, { env })),
  );
  for (const writes of [1, 2, 2]) {
    for (const fn of functions) {
      expect(await operator.reconcile()).toEqual([]);
      await fn.sweep();
    }
    expect(await audit.writes()).toEqual(Array(writes).fill(`patch configmaps/${CNF}`));
    await t.ageLedger(10);
  }
  expect(
    (await t.events()).filter(({ type, involvedObject }) => type === 'Warning' && involvedObject.name === 'cnf'),
  ).toMatchObject([{ reason: 'BudgetSpent', message: expect.stringMatching(/policy poolwarden-rte-hold is missing/) }]);
});

test("the deletion of a paused pool's ConfigMap wakes a function through the shipped sources", async () => {
  await t.admin.apply(kubeletConfig('k', 'cnf', RESTRICTED), exporterConfigMap('cnf', OLD));
  await pause('cnf', true);
  const sources = new EventSources(t.sandbox);
  onTestFinished(() => sources.stop());
  await sources.connect(await t.start('numa-operator'));
  await t.admin.remove(exporterConfigMap('cnf'));
  await waitFor('the ConfigMap', async () => (await exported())?.includes('single-numa-node'));

  const account = await t.as('poolwarden-numa-operator-source');
  await expect(account.api.call('GET', '/api/v1/namespaces/default/configmaps')).rejects.toMatchObject({ status: 403 });
});

test('a deleted ConfigMap is made again, five times an hour', async () => {
  const fn = await t.start('kubelet-config');
  const outcomes = [];
  for (let round = 0; round < 6; round++) {
    await t.admin.remove(exporterConfigMap('cnf'));
    outcomes.push((await t.retry(fn, { name: 'k' }))[0].reason);
  }
  expect(outcomes).toEqual([...Array(5).fill('ConfigMissing'), 'BudgetSpent']);
  expect(verdicts(await t.retry(fn, { name: 'typo', force: true }))).toEqual(['rte-config typo unchanged NotFound']);
});

test('after an unpause, one patch makes a ConfigMap whose owner is gone follow the nodes, and marks it as managed', async () => {
  await pause('cnf', false);
  await t.admin.apply(kubeletConfig('k', 'cnf', RESTRICTED));
  await (await NumaOperatorStandIn.start(t.sandbox)).reconcile();
  await t.admin.remove(kubeletConfig('k', 'cnf'));
  const fn = await t.start('pool-paused');
  const audit = watchAudit(t.sandbox);
  await fn.notify(cnf);
  const { metadata } = await t.admin.get(exporterConfigMap('cnf'));
  expect([await audit.writes(), await exported(), metadata.ownerReferences, metadata.annotations]).toEqual([
    [`patch configmaps/${CNF}`],
    OLD,
    undefined,
    { 'poolwarden.dev/managed': 'true' },
  ]);
});

test('going back to earlier pod excludes counts as a new request, and not as an undone repair', async () => {
  const fn = await t.start('numa-operator');
  const outcomes = [];
  for (const podExcludes of [null, [{ namespace: 'a', name: 'b' }], null]) {
    await t.admin.patch(resource, { spec: { podExcludes } });
    outcomes.push((await t.retry(fn)).find(({ rule }) => rule === 'rte-config').outcome);
  }
  expect([outcomes, await exported()]).toEqual([Array(3).fill('changed'), OLD]);
});

test('each pause is named in one Event, whichever function sees it, and nothing is written', async () => {
  await t.admin.apply({ ...resource, status: numaStatus('4.17', ['cnf']) }, exporterConfigMap('cnf', FLAT));
  const functions = [await t.start('pool-paused'), await t.start('numa-operator')];
  const audit = watchAudit(t.sandbox);
  for (const paused of [true, true, false, true]) {
    await t.admin.patch(cnf, { spec: { paused } });
    await Promise.all(functions.map((fn) => fn.sweep()));
  }
  expect(await audit.writes()).toEqual([]);
  expect(await t.events()).toMatchObject(
    Array(2).fill({ type: 'Normal', reason: 'PoolsPaused', message: expect.stringContaining('cnf') }),
  );
});

test("the policies let the account correct a status and remove release 0.1's condition, and do nothing else", async () => {
  const status = numaStatus('4.22', ['cnf']);
  const stale = numaStatus('4.22', ['gone', 'cnf'], { infoRefreshPeriod: '1s' });
  const ours = condition('MachineConfigPoolPaused', true, { reason: 'ReportedByPoolwarden' });
  const conditions = status.conditions.slice(0, 4);
  const owners = ['KubeletConfig', 'Other'].map((kind) => ({
    apiVersion: 'example.com/v1',
    kind,
    name: 'o',
    uid: kind,
  }));
  const configMap = exporterConfigMap('cnf', OLD);
  const owned = exporterConfigMap('owned', OLD, { ownerReferences: owners });
  await t.admin.apply({ ...resource, status: { ...stale, conditions: [...conditions, ours] } }, configMap, owned);
  expect(only('numa-status', await t.retry(await t.start('numa-operator')))).toEqual([
    'numa-status numaresourcesoperator changed StatusStale',
  ]);
  expect((await t.admin.get(resource)).status).toEqual({ ...status, conditions });

  const account = await t.as('poolwarden-numa-operator');
  const create = (body) => account.api.call('POST', '/api/v1/namespaces/openshift-numaresources/configmaps', { body });
  const setStatus = (fields) => account.patch(resource, { status: fields }, 'status');
  const takeOver = (ownerReferences, mark = 'true') =>
    account.patch(owned, { metadata: { ownerReferences, annotations: { 'poolwarden.dev/managed': mark } } });
  for (const attempt of [
    () => create(exporterConfigMap('x', OLD, { name: 'operator-settings' })),
    () => create({ ...exporterConfigMap('x'), data: { other: '' } }),
    () => account.patch(configMap, { data: { other: '' } }),
    () => account.annotate(configMap, { 'poolwarden.dev/managed': 'true' }),
    () => account.remove(configMap),
    () => takeOver([]),
    () => takeOver([owners[1]], null),
    () => takeOver([{ ...owners[1], name: 'another' }]),
    () => takeOver([...owners, { ...owners[0], uid: 'new' }]),
    () => setStatus({ conditions: conditions.slice(1) }),
    () => setStatus({ conditions: [...conditions, ours] }),
    () => setStatus({ machineconfigpools: [] }),
    () => setStatus({ machineconfigpools: stale.machineconfigpools }),
    () => setStatus({ nodeGroups: [] }),
    () => setStatus({ daemonsets: [] }),
    () => setStatus({ daemonsets: stale.daemonsets }),
    () => setStatus({ relatedObjects: status.relatedObjects.slice(1) }),
  ]) {
    await expect(attempt(), String(attempt)).rejects.toThrow(/denied request: Poolwarden may/);
  }
  await takeOver([owners[1]]);
  await expect(account.patch(resource, { spec: { logLevel: 'Debug' } })).rejects.toThrow('cannot patch');
});

test("the status policy stays within the API server's cost limit for 200 node groups", async () => {
  const names = Array.from({ length: 200 }, (_, n) => `pool-${n}`);
  const nodeGroups = names.map((poolName) => ({ poolName }));
  await t.admin.apply(
    numaOperator({ nodeGroups }, numaStatus('4.22', ['gone', ...names], { infoRefreshPeriod: '1s' }, 2)),
  );
  const [result] = await t.retry(await t.start('numa-operator', { env: { SKIP_RULES: 'rte-config' } }));
  expect(result.outcome, result.message).toBe('changed');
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
  const fn = await t.start('pool-paused');
  const audit = watchAudit(t.sandbox);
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
