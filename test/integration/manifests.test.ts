import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { functions } from '../../functions/index.ts';
import manifest from '../../package.json' with { type: 'json' };
import { installManifests, kustomize } from '../../sandbox/install.ts';
import { kubeletConf, kubeletConfig, machineConfig, pool } from '../../sandbox/objects/machine-config.ts';
import { packageRoot } from '../../sandbox/package-files.ts';
import { waitFor } from '../../sandbox/processes.ts';
import {
  exporterConfigMap,
  NumaOperatorStandIn,
  numaOperator,
  RESTRICTED,
  SINGLE_NODE,
} from '../../sandbox/stand-ins/numa-operator.ts';
import { verdicts } from '../support/cli.ts';
import { codeBlocks } from '../support/manual.ts';
import { olderKustomize } from '../support/older-kustomize.ts';
import { useSandbox } from '../support/sandbox.ts';
import { createSite } from '../support/site.ts';

const t = useSandbox();
const knative = join(packageRoot(), 'knative');
const STANDALONE = ['node-config', 'os-build', 'pool-paused'];
const SERVICES = {
  hosted: ['mcd-pod'],
  standalone: STANDALONE,
  numa: ['kubelet-config', 'numa-operator', ...STANDALONE].sort(),
};

const build = (overlay) => kustomize(t.sandbox.binaries.kubectl, join(knative, 'overlays', overlay));
const ofKind = (objects, pattern) => objects.filter(({ kind }) => new RegExp(`^${pattern}$`).test(kind));
const envOf = (service) =>
  Object.fromEntries(service.spec.template.spec.containers[0].env.map(({ name, value }) => [name, value]));

/** Builds a mix in a copy of knative/, after `edit` has had its way with the settings. */
function buildMix(name, components, edit = (text) => text) {
  const copy = join(t.sandbox.folder, name);
  cpSync(knative, copy, { recursive: true });
  for (const file of ['kustomization.yaml', 'numa-namespace.yaml'].map((base) =>
    join(copy, 'components/settings', base),
  ))
    writeFileSync(file, edit(readFileSync(file, 'utf8')));
  const folder = join(copy, 'overlays', 'mine');
  mkdirSync(folder);
  writeFileSync(
    join(folder, 'kustomization.yaml'),
    JSON.stringify({
      resources: ['../../base'],
      components: [...components, 'components/settings'].map((path) => `../../${path}`),
    }),
  );
  return kustomize(t.sandbox.binaries.kubectl, folder);
}

// Knative's webhook does not run here, so these are its refusals as allow-lists.
function expectWebhookWouldAccept({ metadata, spec: { template } }) {
  const [container] = template.spec.containers;
  expect(metadata.labels['networking.knative.dev/visibility']).toBe('cluster-local');
  expect(metadata.labels).toMatchObject({
    'function.knative.dev/name': metadata.name,
    'function.knative.dev/runtime': 'typescript',
  });
  expect(template.metadata.annotations).toEqual({ 'autoscaling.knative.dev/max-scale': '2' });
  expect(Object.keys(template.spec)).toEqual(['containers', 'serviceAccountName', 'timeoutSeconds']);
  expect(Object.keys(container)).toEqual([
    'args',
    'env',
    'image',
    'livenessProbe',
    'readinessProbe',
    'resources',
    'securityContext',
  ]);
  expect(container.env.filter(({ name, value }) => /^(PORT|K_.*)$/.test(name) || typeof value !== 'string')).toEqual(
    [],
  );
  expect(container.readinessProbe).toEqual({ httpGet: { path: '/health/readiness' } });
  expect(container.securityContext).toEqual({
    runAsNonRoot: true,
    readOnlyRootFilesystem: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  });
}

test.each(readdirSync(join(knative, 'overlays')))(
  '%s passes a strict apply, and would pass the webhook',
  async (overlay) => {
    const objects = await build(overlay);
    await installManifests(t.admin, objects);
    const services = ofKind(objects, 'Service');
    expect(services.map(({ metadata }) => metadata.name).sort()).toEqual(SERVICES[overlay.split('-')[0]]);
    services.forEach(expectWebhookWouldAccept);
    // An adapter crashes if one of its API versions is missing. Every cluster that has pools also has the operators' API.
    for (const { spec } of ofKind(objects, 'ApiServerSource')) {
      const watchesPools = spec.resources.some(({ kind }) => kind === 'MachineConfigPool');
      const versions = new Set(spec.resources.map(({ apiVersion }) => apiVersion));
      if (watchesPools) versions.delete('operator.openshift.io/v1');
      expect([versions.size, spec.filters, spec.owner]).toEqual([1, undefined, undefined]);
    }
    expect(ofKind(objects, 'ValidatingAdmissionPolicy').length > 0).toBe(!overlay.endsWith('-observe'));
  },
);

test.each(Object.keys(SERVICES))('%s-observe may write only Events and the ledger', async (name) => {
  const objects = await build(`${name}-observe`);
  const writers = ofKind(objects, '(Cluster)?Role').filter(({ rules }) =>
    rules.some(
      ({ resources, verbs }) =>
        resources.join() !== 'events' && verbs.some((verb) => !['get', 'list', 'watch'].includes(verb)),
    ),
  );
  expect(writers.map(({ metadata }) => metadata.name).sort()).toEqual([
    'poolwarden-invoke',
    'poolwarden-ledger',
    'poolwarden-operator',
  ]);
  expect(new Set(ofKind(objects, 'Service').map((service) => envOf(service).MODE))).toEqual(new Set(['observe']));
});

test('standalone has nothing of NUMA', async () => {
  const objects = await build('standalone');
  expect(envOf(ofKind(objects, 'Service').find(({ metadata }) => metadata.name === 'pool-paused')).SKIP_RULES).toBe(
    'rte-config,numa-status',
  );
  expect(JSON.stringify(objects.filter(({ kind }) => kind !== 'Service'))).not.toMatch(/numaresources|rte-config/);
});

test('a few lines give hosted with NUMA and alerts, for the older layering API and without policies', async () => {
  const functions = ['mcd-pod', 'kubelet-config', 'numa-operator', 'os-build', 'os-build-older-api'].map(
    (name) => `functions/${name}`,
  );
  const objects = await buildMix('mix', [...functions, 'components/alerts', 'components/no-policies'], (text) =>
    text.replace(/newName: .*/, 'newName: example.com/ours'),
  );
  await installManifests(t.admin, objects);
  expect(ofKind(objects, 'Validating.*')).toEqual([]);
  expect(JSON.stringify(objects).match(/"image":"[^"]*"/g)).toEqual(Array(5).fill('"image":"example.com/ours:latest"'));
  expect(await t.cli(['status'], { KUBECONFIG: await t.sandbox.kubeconfigOf('poolwarden-exporter') })).toMatchObject({
    code: 0,
    stderr: '',
  });
});

test('the roles, the functions, the source and the hold policy follow the configured NUMA namespace', async () => {
  const objects = await buildMix(
    'moved',
    ['functions/pool-paused', 'functions/numa-operator', 'components/rte-hold'],
    (text) => text.replace('openshift-numaresources', 'numa'),
  );
  expect(JSON.stringify(objects)).not.toContain('openshift-numaresources');
  await installManifests(t.admin, objects);
  await t.admin.apply(
    machineConfig('old', [kubeletConf(SINGLE_NODE)]),
    pool('cnf', 'old', { paused: true }),
    kubeletConfig('k', 'cnf', RESTRICTED),
    numaOperator({ nodeGroups: [{ poolName: 'cnf' }] }),
  );
  expect(verdicts(await t.retry(await t.start('pool-paused')))).toContain('rte-config cnf changed ConfigMissing');
  const operator = await NumaOperatorStandIn.start(t.sandbox, 'numa');
  await waitFor('the policy to refuse a change', async () => {
    await t.admin.apply(exporterConfigMap('cnf', '', { namespace: 'numa' }));
    return (await operator.reconcile()).length === 1;
  });
});

const [SITE, OTHER_NUMA_NAMESPACE] = codeBlocks('docs/install.md', 'yaml', 'With kustomize or Git');
const [HOSTED_MIX] = codeBlocks('docs/install.md', 'yaml', 'Another mix');
const buildDocumented = (name) => (name === 'hosted mix' ? createSite(t.sandbox, HOSTED_MIX).build() : build(name));
const DOCUMENTED = [...readdirSync(join(knative, 'overlays')), 'hosted mix'];
const minutesOf = ({ spec }) => Number(spec.schedule.match(/^\*\/(\d+) \* \* \* \*$/)[1]);

test("a site sets its image and the NUMA namespace in a file of its own, with the manual's lines", async () => {
  const site = SITE.replace('standalone-observe', 'numa') + OTHER_NUMA_NAMESPACE;
  const text = JSON.stringify(await createSite(t.sandbox, site).build());
  expect(text.match(/"image":"[^"]*"/g)).toEqual(
    Array(5).fill(`"image":"registry.example.com/ops/poolwarden:${manifest.version}"`),
  );
  expect(text).toContain('my-numa-namespace');
  expect(text).not.toMatch(/openshift-numaresources|"name":"numa-namespace"/);
});

test("an older kustomize builds the same from the manual's lines, and fails on the component that it runs too early", async () => {
  const older = join(olderKustomize(t.sandbox), 'kubectl');
  const site = SITE.replace('standalone-observe', 'numa') + OTHER_NUMA_NAMESPACE;
  const wanted = await createSite(t.sandbox, site).build();
  expect(await createSite(t.sandbox, site).build(older)).toEqual(wanted);

  const withComponent = site.replaceAll('transformers', 'components');
  expect(await createSite(t.sandbox, withComponent).build()).toEqual(wanted);
  await expect(createSite(t.sandbox, withComponent).build(older)).rejects.toThrow('cannot merge or replace');
});

test('an overlay that is applied as it is keeps the image that release 0.1 built inside OpenShift', async () => {
  expect(JSON.stringify(await build('standalone'))).toContain(
    '"image-registry.openshift-image-registry.svc:5000/poolwarden/poolwarden:latest"',
  );
});

test.each(DOCUMENTED)('%s has the version on every object and every pod template', async (name) => {
  const labels = {
    'app.kubernetes.io/name': 'poolwarden',
    'app.kubernetes.io/part-of': 'poolwarden',
    'app.kubernetes.io/version': manifest.version,
  };
  for (const { metadata, spec } of await buildDocumented(name)) {
    expect(metadata.labels).toMatchObject({ ...labels, 'app.kubernetes.io/managed-by': 'kustomize' });
    if (spec?.template) expect(spec.template.metadata.labels).toMatchObject(labels);
    // A selector cannot be changed, so a version in it would stop the next upgrade.
    expect(JSON.stringify(spec?.selector ?? {})).not.toContain('version');
  }
});

test.each(DOCUMENTED)('%s sweeps every rule in time, and watches only what its cluster can have', async (name) => {
  const objects = await buildDocumented(name);
  const services = ofKind(objects, 'Service').filter(({ spec }) => spec.template);
  const rulesOf = (service) =>
    functions
      .find((fn) => fn.name === service.metadata.name)
      .routes.map(({ rule }) => rule.name)
      .filter((rule) => !envOf(service).SKIP_RULES?.split(',').includes(rule));
  for (const rule of services.flatMap(rulesOf)) {
    const timers = ofKind(objects, 'PingSource').filter(({ spec }) =>
      services.some((service) => service.metadata.name === spec.sink.ref.name && rulesOf(service).includes(rule)),
    );
    expect(Math.min(...timers.map(minutesOf)), rule).toBeLessThanOrEqual(rule === 'upgrade-pod' ? 5 : 10);
  }
  for (const { spec } of ofKind(objects, 'ApiServerSource')) {
    expect(spec.namespaceSelector).not.toEqual({});
    expect(JSON.stringify(spec.resources)).not.toMatch(
      name.startsWith('hosted') ? /machineconfiguration/ : /hypershift/,
    );
  }
});

test.each(Object.keys(SERVICES))('%s is as cheap when idle as the manual says', async (name) => {
  const objects = await build(name);
  const adapters = ofKind(objects, 'ApiServerSource').length;
  const starts = ofKind(objects, 'PingSource').reduce((sum, timer) => sum + (24 * 60) / minutesOf(timer), 0);
  const manual = readFileSync(join(packageRoot(), 'docs/install.md'), 'utf8');
  expect(manual).toMatch(new RegExp(`\\| \`${name}\` +\\| ${adapters} +\\| ${starts} +\\|`));
});

test("the manual's lines add the exporter to an overlay, with the site's image and our labels", async () => {
  const objects = await createSite(t.sandbox, codeBlocks('docs/monitoring.md', 'yaml', 'The exporter')[0]).build();
  expect(JSON.stringify(objects).match(/"image":"[^"]*"/g)).toEqual(
    Array(4).fill(`"image":"registry.example.com/ops/poolwarden:${manifest.version}"`),
  );
  expect(objects.filter(({ metadata }) => metadata.labels?.['app.kubernetes.io/version'] !== manifest.version)).toEqual(
    [],
  );
});
