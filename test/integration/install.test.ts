import { expect, test } from 'vitest';
import { minimalCrds } from '../../sandbox/crds.ts';
import { installCrds } from '../../sandbox/install.ts';
import { namespace, pool, poolNode, renderedConfig } from '../../sandbox/objects/machine-config.ts';
import { waitFor } from '../../sandbox/processes.ts';
import { reportReady } from '../../sandbox/stand-ins/knative-controllers.ts';
import { numaOperator } from '../../sandbox/stand-ins/numa-operator.ts';
import { parseDocuments } from '../../shared/yaml.ts';
import { IMAGE, numaAccount, service, useInstaller } from '../support/installer.ts';
import { olderKustomize } from '../support/older-kustomize.ts';
import { createSite, overlaySite } from '../support/site.ts';

const t = useInstaller({ definitions: minimalCrds });
const STANDALONE = ['--cluster', 'standalone'];
const containerOf = async (name) => (await t.admin.get(service(name))).spec.template.spec.containers[0];
const envOf = async (name) => Object.fromEntries((await containerOf(name)).env.map((each) => [each.name, each.value]));
const crd = (name) => minimalCrds.find(({ metadata }) => metadata.name.startsWith(name));
const succeeds = async (running) => {
  const { code, stdout, stderr } = await running;
  expect([code, stderr]).toEqual([0, '']);
  return stdout;
};
async function expectRefusal(running, ...words) {
  const { code, stderr } = await running;
  expect([code, await t.installed()]).toEqual([2, {}]);
  for (const word of words) expect(stderr).toContain(word);
}
const infrastructure = (controlPlaneTopology) => ({
  apiVersion: 'config.openshift.io/v1',
  kind: 'Infrastructure',
  metadata: { name: 'cluster' },
  status: { controlPlaneTopology },
});

test.each([
  ['standalone-observe', STANDALONE],
  ['numa', [...STANDALONE, '--enforce', '--numa-namespace', 'openshift-numaresources']],
  ['hosted', ['--cluster', 'hosted', '--enforce']],
])('the export is the overlay %s, and writes nothing', async (overlay, flags) => {
  const image = 'image-registry.openshift-image-registry.svc:5000/poolwarden/poolwarden:latest';
  const { stdout } = await t.install('--export', ...flags);
  const shipped = await createSite(t.sandbox, overlaySite(overlay)).build();
  expect(parseDocuments(stdout.replaceAll(IMAGE, image), 'export')).toEqual(shipped);
  expect(await t.installed()).toEqual({});
});

test('an export needs no cluster, and takes an image by its digest', async () => {
  const image = `example.com/poolwarden@sha256:${'a'.repeat(64)}`;
  const { stdout, stderr } = await t.install('--export', '--alerts', '--image', image, { KUBECONFIG: '' });
  expect(stdout.match(/image: .*/g)).toEqual(Array(4).fill(`image: ${image}`));
  expect(stderr).toContain('No cluster was read');
});

test('an older kustomize sets the NUMA namespace too, and one that does not is an error', async () => {
  const flags = [...STANDALONE, '--enforce', '--export', '--numa-namespace', 'numa'];
  const { stdout } = await t.install(...flags, { PATH: olderKustomize(t.sandbox) });
  expect(stdout).toContain('namespace: numa\n');
  expect(stdout).not.toContain('openshift-numaresources');
  const PATH = olderKustomize(t.sandbox, { ignoring: 'transformers' });
  await expectRefusal(t.install(...flags, { PATH }), 'did not put the NUMA roles in namespace numa');
});

test('it finds a hosted cluster, and the NUMA operator in a namespace of its own', async () => {
  const { spec, ...rest } = crd('clusterversions');
  const names = { kind: 'Infrastructure', plural: 'infrastructures' };
  await installCrds(t.admin, [
    { ...rest, metadata: { name: 'infrastructures.config.openshift.io' }, spec: { ...spec, names } },
  ]);
  await t.admin.apply(infrastructure('External'), namespace('numa'), numaAccount('numa'));
  const said = await succeeds(t.install());
  expect(await t.install(...STANDALONE)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('it is not standalone'),
  });
  await Promise.all([infrastructure(), numaAccount('numa')].map((object) => t.admin.remove(object)));
  expect(said).toMatch(/is hosted.*namespace numa\..*first install.*mode observe/s);
  expect(Object.keys(await t.installed()).filter((id) => id.startsWith('Service '))).toEqual(
    ['kubelet-config', 'mcd-pod', 'numa-operator'].map((name) => `Service poolwarden/${name}`),
  );
  expect(await envOf('numa-operator')).toMatchObject({ MODE: 'observe', NUMA_NAMESPACE: 'numa' });
});

test('it watches the older layering API where that is served', async () => {
  const builds = crd('machineosbuilds');
  const [version] = builds.spec.versions;
  await installCrds(t.admin, [
    { ...builds, spec: { ...builds.spec, versions: [{ ...version, name: 'v1alpha1', storage: false }, version] } },
  ]);
  const said = await succeeds(t.install(...STANDALONE, '--dry-run'));
  await t.admin.apply(builds);
  expect(said).toMatch(/apply ApiServerSource poolwarden\/os-build-\S+v1alpha1/);
  expect(await t.installed()).toEqual({});
});

test('it stops before any write, and names the cure', async () => {
  await expectRefusal(t.install(), '--cluster');
  await expectRefusal(t.run('install', ...STANDALONE), '--image');
  await expectRefusal(t.install(...STANDALONE, '--image', 'a b'), 'must be like');
  await expectRefusal(t.install(...STANDALONE, '--numa-namespace', 'typo'), 'no namespace typo');
  await expectRefusal(t.install(...STANDALONE, '--as', 'someone'), 'lack these rights', 'cluster-admin');
  await expectRefusal(t.cli(['install', '--image', IMAGE, ...STANDALONE]), 'needs oc, kubectl or kustomize');
  await t.admin.apply(numaOperator({}), numaAccount(), numaAccount('default'));
  await expectRefusal(t.install(...STANDALONE), '--numa-namespace');
  await t.admin.remove(numaAccount('default'));

  await t.admin.remove(crd('pingsources'));
  await waitFor(
    'the CRD to go',
    async () => !JSON.stringify(await t.admin.api.call('GET', '/apis/sources.knative.dev/v1')).includes('pingsources'),
  );
  await expectRefusal(t.install(...STANDALONE), 'no Knative Eventing', 'KnativeEventing');
  await installCrds(t.admin, [crd('pingsources')]);
});

test("it keeps the mode, the alerts, the ledger and a person's additions, unless a flag changes them", async () => {
  await succeeds(t.install(...STANDALONE));
  const observing = await t.installed();
  await succeeds(t.run('install', '--no-wait', '--enforce', '--alerts'));
  const enforcing = await t.installed();
  expect(Object.keys(enforcing)).toEqual(
    expect.arrayContaining([
      'ValidatingAdmissionPolicy poolwarden-window-guard',
      'ConfigMap openshift-config-managed/poolwarden-dashboard',
    ]),
  );
  await succeeds(t.install());
  expect(await t.installed()).toEqual(enforcing);
  await succeeds(t.install('--observe', '--no-alerts'));
  expect(await t.installed()).toEqual(observing);

  const account = {
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name: 'poolwarden-os-build', namespace: 'poolwarden' },
  };
  const theirs = [
    { ...account, imagePullSecrets: [{ name: 'registry' }] },
    { ...account, metadata: { name: 'poolwarden-os-build-mine', namespace: 'poolwarden' } },
    {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'RoleBinding',
      metadata: { name: 'poolwarden-operator', namespace: 'poolwarden' },
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'poolwarden-operator' },
    },
  ];
  await t.admin.apply(...theirs);
  await (await t.start('pool-paused')).sweep();
  const ledger = await t.ledger();
  const env = [
    { name: 'LOG_LEVEL', value: 'debug' },
    { name: 'SKIP_RULES', value: 'history' },
    { name: 'MODE', value: 'observe' },
  ];
  await t.admin.patch(service('pool-paused'), [
    { op: 'replace', path: '/spec/template/spec/containers/0/env', value: env },
  ]);
  await succeeds(t.install('--enforce'));
  expect(await envOf('pool-paused')).toEqual({
    LOG_LEVEL: 'debug',
    NUMA_NAMESPACE: 'openshift-numaresources',
    SKIP_RULES: 'rte-config,numa-status,history',
  });
  expect([ledger.length, await t.ledger()]).toEqual([1, ledger]);
  expect(await Promise.all(theirs.map((object) => t.admin.get(object)))).toMatchObject(theirs);
  expect((await t.install('--export')).stderr).toContain('You have set SKIP_RULES=history on function pool-paused.');

  // Only the rules that the installer turned off come back with the NUMA operator.
  await t.admin.apply(numaAccount());
  await succeeds(t.install());
  expect((await envOf('pool-paused')).SKIP_RULES).toBe('history');
  await t.admin.patch(service('pool-paused'), [
    {
      op: 'replace',
      path: '/spec/template/spec/containers/0/env',
      value: [{ name: 'SKIP_RULES', value: 'rte-config,numa-status' }],
    },
  ]);
  await succeeds(t.install());
  expect((await envOf('pool-paused')).SKIP_RULES).toBe('rte-config,numa-status');
});

test('an interrupted run can be repeated, and asks for the mode if no function is left to show it', async () => {
  await succeeds(t.install('--cluster', 'hosted', '--enforce'));
  const whole = await t.installed();
  await t.admin.remove(service('mcd-pod'));
  expect((await t.install('--cluster', 'hosted')).stderr).toContain('Add --observe or --enforce.');
  await succeeds(t.install('--cluster', 'hosted', '--enforce'));
  expect(await t.installed()).toEqual(whole);
});

test('it waits for the functions, says why one fails, makes that one anew, and ends with the findings', {
  timeout: 120_000,
}, async () => {
  await t.admin.apply(
    renderedConfig('a'),
    renderedConfig('b', [], { kernelArguments: ['quiet'] }),
    poolNode('n', ['worker'], 'a'),
    pool('worker', 'a', { nodes: 1 }),
  );
  await t.admin.patch(pool('worker', ''), { spec: { configuration: { name: 'b' } } });
  const first = t.run('install', '--image', IMAGE);
  await waitFor('the last source', async () => 'PingSource poolwarden/pool-paused' in (await t.installed()));
  const failed = ['Ready', 'ConfigurationsReady'].map((type) => ({
    type,
    status: 'False',
    message: 'Unable to fetch image',
  }));
  await t.admin.patch(service('os-build'), { status: { observedGeneration: 1, conditions: failed } }, 'status');
  expect(await first).toMatchObject({ code: 1, stdout: expect.stringContaining('Unable to fetch image') });

  const uids = () =>
    Promise.all(['os-build', 'node-config'].map(async (name) => (await t.admin.get(service(name)))?.metadata.uid));
  const pullSecrets = { spec: { template: { spec: { imagePullSecrets: [{ name: 'registry' }] } } } };
  await t.admin.patch(service('os-build'), pullSecrets);
  await t.admin.patch(service('os-build'), { status: { observedGeneration: 2 } }, 'status');
  const before = await uids();
  const second = t.run('install');
  // This stands in for the garbage collector.
  await waitFor('the deletion', async () =>
    (await t.admin.get(service('os-build'))).metadata.finalizers?.includes('foregroundDeletion'),
  );
  await t.admin.patch(service('os-build'), { metadata: { finalizers: null } });
  await waitFor('a new Service', async () => ![undefined, before[0]].includes((await uids())[0]));
  await reportReady(t.admin);
  expect(await succeeds(second)).toMatch(
    /made anew.*are ready.*rollout worker.*will drain and reboot.*install --enforce/s,
  );
  expect((await uids())[1]).toBe(before[1]);
  await succeeds(t.install());
  expect(await t.admin.get(service('os-build'))).toMatchObject(pullSecrets);
});

test("canaries ask Alertmanager only with the alerts, and only where it is OpenShift's", async () => {
  const BINDING = 'RoleBinding openshift-monitoring/poolwarden-pool-paused-alerts';
  const access = async () => [
    (await envOf('pool-paused')).ALERTMANAGER_URL,
    (await t.installed())[BINDING]?.roleRef.name,
  ];
  const none = [undefined, undefined];
  const granted = ['https://alertmanager-main.openshift-monitoring.svc:9094', 'monitoring-alertmanager-view'];
  expect(await succeeds(t.install(...STANDALONE, '--alerts'))).toContain('no namespace openshift-monitoring');
  expect(await access()).toEqual(none);

  await t.admin.apply(namespace('openshift-monitoring'));
  await succeeds(t.install());
  expect(await access()).toEqual(granted);
  expect(await succeeds(t.install('--enforce'))).not.toContain('You have set');
  expect(await access()).toEqual(granted);
  await succeeds(t.install('--no-alerts'));
  expect(await access()).toEqual(none);

  // This is how a person turns only the asking off, as for a cluster whose Alertmanager is disabled.
  await succeeds(t.install('--alerts'));
  const container = await containerOf('pool-paused');
  const env = container.env.map((each) => (each.name === 'ALERTMANAGER_URL' ? { ...each, value: '' } : each));
  await t.admin.api.call('PATCH', '/apis/serving.knative.dev/v1/namespaces/poolwarden/services/pool-paused', {
    body: { spec: { template: { spec: { containers: [{ ...container, env }] } } } },
    contentType: 'application/merge-patch+json',
  });
  await succeeds(t.install());
  expect(await access()).toEqual(['', granted[1]]);
  await succeeds(t.run('uninstall'));
  expect(await t.installed()).toEqual({});
});
