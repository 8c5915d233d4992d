import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { condition, mcoAnnotations, namespace, pool, renderedConfig } from '../../sandbox/objects/machine-config.ts';
import { daemonPod, EVICTED, hostedNode, UPGRADING } from '../../sandbox/stand-ins/hypershift.ts';
import { reportReady } from '../../sandbox/stand-ins/knative-controllers.ts';
import { nodeConfig } from '../../sandbox/stand-ins/latency-operators.ts';
import { exporterConfigMap, numaOperator, numaStatus } from '../../sandbox/stand-ins/numa-operator.ts';
import { exchange } from '../../shared/cluster/exchange.ts';
import { verdicts } from '../support/cli.ts';
import { layeredPool } from '../support/layered-pool.ts';
import { listening } from '../support/loopback.ts';
import { useSandbox } from '../support/sandbox.ts';

const t = useSandbox({ overlays: ['hosted', 'numa'] });
const node = hostedNode('a', UPGRADING);
const dead = daemonPod('a', EVICTED);

async function kubeconfigOfOperator(role = 'poolwarden-operator') {
  const metadata = { name: `sre-${role}`, namespace: 'poolwarden' };
  const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: role };
  const binding = {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'RoleBinding',
    metadata,
    roleRef,
    subjects: [{ kind: 'ServiceAccount', ...metadata }],
  };
  await t.admin.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata }, binding);
  return t.sandbox.kubeconfigOf(metadata.name);
}

test('retry goes through a stand-in gateway with a ten-minute token, under the shipped role for people', async () => {
  await t.admin.apply(namespace('blue-upgrade'), node, dead);
  const fn = await t.start('mcd-pod');
  const KUBECONFIG = await kubeconfigOfOperator();
  const tokens = [];
  const server = createServer(async (request, response) => {
    if (request.headers.host !== 'mcd-pod.poolwarden.svc.cluster.local') return response.writeHead(404).end();
    tokens.push(JSON.parse(Buffer.from(request.headers.authorization.split('.')[1], 'base64url').toString()));
    const answer = await exchange(
      new URL(request.url, fn.url),
      { method: 'POST', headers: request.headers },
      (await request.toArray()).join(''),
      30_000,
    );
    response.writeHead(answer.status).end(answer.text);
  });
  const gateway = await listening(server);
  const retry = (...args) => t.cli(['retry', ...args, '--url', gateway.url], { KUBECONFIG });

  expect(verdicts((await retry('mcd-pod', '--dry-run', '-o', 'json')).results)).toEqual([
    'upgrade-pod a planned PodDead',
  ]);
  expect(await retry('mcd-pod', 'a')).toMatchObject({ code: 0, stdout: expect.stringContaining('delete Pod') });
  expect(tokens.map(({ aud, exp, iat }) => [aud, exp - iat])).toEqual(Array(2).fill([['poolwarden'], 600]));
  expect(await retry('os-build')).toMatchObject({ code: 2, stderr: expect.stringContaining('oc get ksvc') });
  expect(await t.cli(['retry', 'os-build', '--url', fn.url], { KUBECONFIG })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('This URL leads to mcd-pod'),
  });

  gateway.close();
  expect(await retry('mcd-pod')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('oc port-forward -n knative-serving-ingress svc/kourier-internal'),
  });
  const powerless = await t.cli(['retry', 'mcd-pod', '--url', gateway.url], {
    KUBECONFIG: await t.sandbox.kubeconfigOf('poolwarden-retry'),
  });
  expect(powerless).toMatchObject({ code: 2, stderr: expect.stringContaining('--role poolwarden-operator') });
});

test('status is 1 while a key is blocked, and when a function has missed three sweeps', async () => {
  const fn = await t.start('mcd-pod');
  const KUBECONFIG = await kubeconfigOfOperator();
  const status = (...args) => t.cli(['status', ...args], { KUBECONFIG });
  expect(await status()).toMatchObject({ code: 0, stderr: '', stdout: expect.stringContaining('has not swept yet') });

  await t.admin.apply(
    namespace('blue-upgrade'),
    hostedNode('a', { ...UPGRADING, state: 'Degraded', reason: 'no space' }),
  );
  await fn.sweep();
  expect(await status('-o', 'json')).toMatchObject({
    code: 1,
    json: { healthy: false, results: [{ rule: 'upgrade-pod', key: 'a', outcome: 'blocked', reason: 'PoolDegraded' }] },
  });
  await t.admin.annotate(node, mcoAnnotations({ state: 'Done', currentConfig: UPGRADING.desiredConfig }));
  await fn.sweep();

  const { configMap, ...sweep } = (await t.ledger()).find((entry) => entry.function);
  for (const [minutes, code] of [
    [14, 0],
    [16, 1],
  ]) {
    await t.admin.patch(configMap, {
      data: { 'entry.json': JSON.stringify({ ...sweep, at: new Date(Date.now() - minutes * 60_000) }) },
    });
    expect((await status()).code).toBe(code);
  }
  expect(await t.cli(['status'], { POOLWARDEN_NAMESPACE: 'elsewhere' })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no function of Poolwarden, and none of the ConfigMaps'),
  });
});

test("status reads Knative's conditions, and under the role of release 0.1 says what it cannot see", async () => {
  const rules = [
    { apiGroups: [''], resources: ['configmaps'], verbs: ['list'] },
    { apiGroups: ['serving.knative.dev'], resources: ['services'], verbs: ['list'] },
  ];
  const metadata = { name: 'released', namespace: 'poolwarden' };
  await t.admin.apply({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', metadata, rules });
  const current = await kubeconfigOfOperator();
  const released = await kubeconfigOfOperator('released');
  const expectStatus = async (KUBECONFIG, code, words) =>
    expect(await t.cli(['status'], { KUBECONFIG })).toMatchObject({ code, stdout: expect.stringContaining(words) });
  const shipped = (kind) =>
    t.sandbox.manifests.find((object) => object.kind === kind && object.metadata.name === 'mcd-pod');
  const fail = (kind, reason) =>
    t.admin.patch(shipped(kind), { status: { conditions: [{ type: 'Ready', status: 'False', reason }] } }, 'status');
  onTestFinished(() => reportReady(t.admin));

  await expectStatus(current, 0, 'Knative has not reported on it.');
  await reportReady(t.admin);
  await expectStatus(current, 0, 'Function mcd-pod has not swept yet');
  for (const name of ['mcd-pod', 'pool-paused', 'node-config']) await (await t.start(name)).sweep();
  await expectStatus(current, 0, 'Nothing needs attention.');

  const revision = {
    ...shipped('Service'),
    kind: 'Revision',
    metadata: { name: 'mcd-pod-1', namespace: 'poolwarden' },
  };
  const waitingForPod = {
    desiredReplicas: 1,
    conditions: [{ type: 'Active', status: 'Unknown', lastTransitionTime: '2026-01-05T09:00:00Z' }],
  };
  await t.admin.apply({ ...revision, spec: {}, status: waitingForPod });
  const names = { latestCreatedRevisionName: 'mcd-pod-1', latestReadyRevisionName: 'mcd-pod-1' };
  await t.admin.patch(shipped('Service'), { status: names }, 'status');
  await expectStatus(current, 1, 'Revision poolwarden/mcd-pod-1 has wanted a pod');
  await expectStatus(released, 0, 'No permission to list Knative Revisions');
  await t.admin.remove(revision);

  await fail('PingSource', 'SinkNotFound');
  await expectStatus(current, 1, 'PingSource poolwarden/mcd-pod is not ready. Knative says "SinkNotFound".');
  await expectStatus(released, 0, 'No permission to list PingSources');
  await fail('Service', 'RevisionFailed');
  await expectStatus(released, 1, 'Service poolwarden/mcd-pod is not ready.');

  await reportReady(t.admin);
  await t.admin.patch(shipped('Service'), { spec: { template: { metadata: { labels: { edited: 'true' } } } } });
  await expectStatus(current, 0, 'Knative has not looked at its latest change.');
});

test("cleanup takes back what is ours, and leaves the administrator's annotations and pauses", async () => {
  const held = layeredPool('held');
  const upgraded = layeredPool('upgraded');
  const resource = numaOperator({ nodeGroups: [{ poolName: 'theirs' }] }, numaStatus('4.17', ['theirs']));
  const ofRelease01 = condition('MachineConfigPoolPaused', true, { reason: 'ReportedByPoolwarden' });
  const theirs = pool('theirs', 'rendered-held-1', { to: 'rendered-held-2', paused: true });
  await t.admin.apply(namespace('blue-upgrade'), node, ...held.building, ...upgraded.building, theirs, resource);
  await t.cli(['run']);
  await t.admin.patch(resource, { status: { conditions: [...resource.status.conditions, ofRelease01] } }, 'status');
  const marked = exporterConfigMap('x', '', { annotations: { 'poolwarden.dev/managed': 'true' } });
  await t.admin.apply(
    marked,
    nodeConfig('Default', { 'poolwarden.dev/latency-step': '{}', 'poolwarden.dev/allow-rollout': 'Default' }),
    renderedConfig('rendered-next', [], {}, '4.21.0'),
  );
  await t.admin.patch(upgraded.pool, { spec: { configuration: { name: 'rendered-next' } } });

  const read = () =>
    Promise.all(
      [node, marked, nodeConfig(), held.pool, upgraded.pool, theirs, resource].map((object) => t.admin.get(object)),
    );
  const before = await read();
  expect((await t.cli(['cleanup', '--dry-run', '-o', 'json'])).results.flatMap(({ writes }) => writes)).toHaveLength(7);
  expect(await read()).toEqual(before);

  expect(await t.cli(['cleanup'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('ReleaseChanged'),
    stderr: expect.stringContaining('still deployed'),
  });
  const after = await read();
  const ours = ({ metadata }) =>
    Object.keys(metadata.annotations ?? {}).flatMap((name) => name.split('poolwarden.dev/').slice(1));
  expect(after.map(ours)).toEqual([
    [],
    [],
    ['allow-rollout'],
    ['hold-until-image-ready'],
    ['hold', 'hold-until-image-ready'],
    [],
    [],
  ]);
  expect(after.slice(3, 6).map(({ spec }) => spec.paused)).toEqual([false, true, true]);
  expect(after[6].status).toEqual(resource.status);
});

test('status drops a finding once no deployed function runs its rule', async () => {
  const services = t.sandbox.manifests.filter(({ kind }) => kind === 'Service');
  onTestFinished(() => t.admin.apply(...services));
  const removeServices = (...names) =>
    Promise.all(
      services.filter(({ metadata }) => names.includes(metadata.name)).map((object) => t.admin.remove(object)),
    );
  const findings = async () => (await t.cli(['status', '-o', 'json'])).json.results.map(({ reason }) => reason);
  await t.admin.apply(...layeredPool('edge').building, renderedConfig('rendered-edge-2', [], { fips: true }));
  await (await t.start('pool-paused')).sweep();

  await (await t.start('pool-paused', { env: { SKIP_RULES: 'rollout' } })).sweep();
  expect(await findings(), 'os-build still runs the rule').toEqual(['Unreconcilable']);
  await removeServices('os-build');
  expect(await findings()).toEqual([]);
  expect(await t.cli(['status'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('SKIP_RULES turns off rollout.'),
  });

  const { configMap } = (await t.ledger()).find(({ rule }) => rule === 'rollout');
  await t.admin.remove(configMap);
  await t.retry(await t.start('pool-paused'));
  expect(await findings(), 'it is turned on again, and has not swept since').toEqual(['Unreconcilable']);

  await removeServices(...services.map(({ metadata }) => metadata.name));
  expect(await t.cli(['status'])).toMatchObject({
    code: 1,
    stdout: 'No function is deployed, so nothing is being checked.\n',
  });
});
