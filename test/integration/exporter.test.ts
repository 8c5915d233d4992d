import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, relative } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { METRICS } from '../../cli/commands/exporter.ts';
import { installManifests, kustomize } from '../../sandbox/install.ts';
import { pool, renderedConfig } from '../../sandbox/objects/machine-config.ts';
import { asInImage, packageRoot } from '../../sandbox/package-files.ts';
import { Child, temporaryFolder, waitFor } from '../../sandbox/processes.ts';
import { reportReady } from '../../sandbox/stand-ins/knative-controllers.ts';
import { watchAudit } from '../support/audit.ts';
import { listening } from '../support/loopback.ts';
import { folderWithRules, needs, promtool } from '../support/prometheus.ts';
import { startProxy } from '../support/proxy.ts';
import { useSandbox } from '../support/sandbox.ts';

const t = useSandbox();
const manual = readFileSync(join(packageRoot(), 'docs/monitoring.md'), 'utf8');
let objects;
const shipped = (kind, name = 'poolwarden-exporter') =>
  objects.find((object) => object.kind === kind && object.metadata.name === name);

// A site's kustomization, with the manual's own lines for the links.
beforeAll(async () => {
  const site = temporaryFolder();
  const from = (folder) => relative(site.path, join(packageRoot(), 'knative', folder));
  const components = ['functions/pool-paused', 'components/alerts', 'components/settings'].map(from);
  const [, links] = /```yaml\n(configMapGenerator:.*?)```/s.exec(manual);
  const kustomization = `resources: [${from('base')}]\ncomponents: [${components}]\n${links}`;
  writeFileSync(join(site.path, 'kustomization.yaml'), kustomization);
  objects = await kustomize(t.sandbox.binaries.kubectl, site.path).finally(site.remove);
  await installManifests(t.admin, objects);
  await reportReady(t.admin);
});

/** As the Deployment runs it, and under its account. */
async function startExporter(interval, server) {
  const { serviceAccountName, containers } = shipped('Deployment').spec.template.spec;
  const KUBECONFIG = await t.sandbox.kubeconfigOf(serviceAccountName, 'poolwarden', server);
  const args = [...asInImage(), ...containers[0].args, '--interval', String(interval)];
  const child = new Child(process.execPath, args, { KUBECONFIG, HOST: '127.0.0.1', PORT: '0' });
  onTestFinished(() => child.stop());
  const [, port] = await waitFor('the exporter', () => /on port (\d+)/.exec(child.tail));
  const get = (path) => fetch(`http://127.0.0.1:${port}${path}`);
  const page = async () => (await get('/metrics')).text();
  const pageWith = (line) => waitFor(line, () => page().then((text) => text.includes(line) && text));
  return { child, port, get, page, pageWith };
}

async function sweepThreePools() {
  await t.admin.apply(
    renderedConfig('old'),
    renderedConfig('fips', [], { fips: true }),
    renderedConfig('hugepages', [], { kernelArguments: ['hugepages=16'] }),
    pool('calm', 'old'),
    pool('cnf', 'old', { to: 'hugepages', paused: true }),
    pool('edge', 'old', { to: 'fips', paused: true }),
  );
  await (await t.start('pool-paused')).sweep();
}
const BLOCKED =
  'poolwarden_finding_since_timestamp_seconds{rule="rollout",key="edge",outcome="blocked",reason="Unreconcilable"}';

test('it serves what status shows, and no scrape reaches the API server', async () => {
  await sweepThreePools();
  const audit = watchAudit(t.sandbox);
  const exporter = await startExporter(120);
  const [page] = await Promise.all(Array.from({ length: 50 }, exporter.page));
  const requests = (await audit.requests()).map(({ verb, objectRef }) => `${verb} ${objectRef.resource}`);
  const listed = ['apiserversources', 'configmaps', 'machineconfigpools', 'pingsources', 'revisions', 'services'];
  // No Revision exists here, and an empty list is asked for again to tell it from a missing CRD.
  expect(requests.sort()).toEqual([...listed, 'revisions'].sort().map((kind) => `list ${kind}`));

  const { results, functions } = (await t.cli(['status', '-o', 'json'])).json;
  const lines = page.split('\n');
  expect(lines.filter((line) => line.startsWith('poolwarden_finding'))).toEqual(
    results.map(
      ({ rule, key, outcome, reason, since }) =>
        `poolwarden_finding_since_timestamp_seconds{rule="${rule}",key="${key}",outcome="${outcome}",reason="${reason}"} ${Date.parse(since) / 1000}`,
    ),
  );
  const { version } = JSON.parse(readFileSync(join(packageRoot(), 'package.json'), 'utf8'));
  expect(page).toContain(BLOCKED);
  expect(lines).toEqual(
    expect.arrayContaining([
      'poolwarden_exporter_read_success 1',
      'poolwarden_healthy 0',
      `poolwarden_function_info{function="pool-paused",version="${version}",swept_by_version="${version}"} 1`,
      'poolwarden_function_ready{function="pool-paused"} 1',
      `poolwarden_function_last_sweep_timestamp_seconds{function="pool-paused"} ${Date.parse(functions[0].lastSweep) / 1000}`,
      'poolwarden_source_ready{function="pool-paused",kind="PingSource",source="pool-paused"} 1',
      'poolwarden_pool_pending_cost{pool="calm",cost="none"} 1',
      'poolwarden_pool_pending_cost{pool="cnf",cost="reboot"} 1',
      'poolwarden_pool_pending_cost{pool="edge",cost="unreconcilable"} 1',
    ]),
  );
  // No pool here has a window, a canary or a stop, and no function waits for a pod.
  const applicable = Object.keys(METRICS).filter(
    (name) => !/^(pool_(window|canary|reboots|stopped)|function_pod_wait)_/.test(name),
  );
  expect(page.match(/(?<=# TYPE poolwarden_)\w+/g).sort()).toEqual(applicable.sort());
  expect(await exporter.child.stop('SIGTERM')).toBe(0);
});

test.each([
  ['the API server fails', 500, '/'],
  ['it may not list PingSources', 403, '/pingsources'],
  ['it may not list pools', 403, '/machineconfigpools'],
])('while %s, the bad news stays and the good news goes', async (_, status, refused) => {
  await sweepThreePools();
  const conditions = [{ type: 'Ready', status: 'False' }];
  await t.admin.patch(shipped('PingSource', 'pool-paused'), { status: { conditions } }, 'status');
  onTestFinished(() => reportReady(t.admin));
  const proxy = await startProxy(t.sandbox);
  onTestFinished(proxy.close);
  const exporter = await startExporter(1, proxy.url);
  await exporter.pageWith('cost="none"');

  proxy.intercept = ({ path }, forward) => (path.includes(refused) ? { status } : forward());
  const page = await exporter.pageWith('poolwarden_exporter_read_success 0');
  expect(page).toContain(BLOCKED);
  expect(page.match(/cost="\w+"/g)).toEqual(Array(3).fill('cost="unknown"'));
  expect(page.match(/^poolwarden_(function|source|rule).*/gm)).toEqual([
    'poolwarden_source_ready{function="pool-paused",kind="PingSource",source="pool-paused"} 0',
  ]);
  expect((await exporter.get('/health/readiness')).status).toBe(200);
  await waitFor('the cause in the log', () => exporter.child.tail.includes('Cannot read the cluster.'));

  proxy.intercept = (_, forward) => forward();
  expect(await exporter.pageWith('\npoolwarden_exporter_read_success 1')).toContain('cost="none"');
});

test('a real Prometheus scrapes it, and fires for the finding that has lasted', async (context) => {
  for (const program of ['prometheus', 'promtool']) needs(program, context);
  await sweepThreePools();
  await t.ageLedger(16);
  const exporter = await startExporter(30);
  expect(promtool(['check', 'metrics'], { input: await exporter.page() })).toEqual({ status: 0, output: '' });

  // The Prometheus Operator would add this label.
  const target = { targets: [`127.0.0.1:${exporter.port}`], labels: { namespace: 'poolwarden' } };
  const folder = folderWithRules({
    'config.json': {
      global: { scrape_interval: '1s', evaluation_interval: '1s' },
      rule_files: ['rules.json'],
      scrape_configs: [{ job_name: 'poolwarden-exporter', static_configs: [target] }],
    },
  });
  // Find a free port for Prometheus.
  const { url, address, close } = await listening(createServer());
  close();
  const flags = [`--config.file=${folder}/config.json`, `--storage.tsdb.path=${folder}/data`];
  const prometheus = new Child('prometheus', [...flags, `--web.listen-address=${address}`], {
    PATH: process.env.PATH,
  });
  onTestFinished(() => prometheus.stop());
  await waitFor('Prometheus', () => prometheus.hasExited || prometheus.tail.includes('ready to receive web requests'));
  expect(prometheus.hasExited, prometheus.tail).toBe(false);

  const firing = async () => {
    const { data } = await (await fetch(`${url}/api/v1/alerts`)).json();
    const alerts = data.alerts.filter(({ state }) => state === 'firing');
    return alerts.length > 0 && alerts;
  };
  expect(await waitFor('an alert', firing, 90_000)).toMatchObject([
    {
      labels: { alertname: 'PoolwardenNeedsAttention', rule: 'rollout', key: 'edge', reason: 'Unreconcilable' },
      annotations: { runbook_url: 'docs/rules/rollout.md#reasons' },
    },
  ]);
});

test('the ServiceMonitor leads to the pod, and platform monitoring may follow it', async () => {
  const monitor = shipped('ServiceMonitor').spec;
  const service = shipped('Service');
  const { template } = shipped('Deployment').spec;
  expect(service.metadata.labels).toMatchObject(monitor.selector.matchLabels);
  expect(template.metadata.labels).toMatchObject(service.spec.selector);
  const { targetPort } = service.spec.ports.find(({ name }) => name === monitor.endpoints[0].port);
  expect(template.spec.containers[0].ports).toEqual([{ name: targetPort, containerPort: 8080 }]);

  const metadata = { name: 'prometheus-k8s', namespace: 'openshift-monitoring' };
  await installManifests(t.admin, [{ apiVersion: 'v1', kind: 'ServiceAccount', metadata }]);
  const { api } = await t.as(metadata.name, metadata.namespace);
  const list = (root, plural) => api.call('GET', `/${root}/namespaces/poolwarden/${plural}`);
  for (const plural of ['services', 'endpoints', 'pods']) await list('api/v1', plural);
  await list('apis/discovery.k8s.io/v1', 'endpointslices');
  await expect(list('api/v1', 'configmaps')).rejects.toMatchObject({ status: 403 });
});

test('the pod meets the restricted Pod Security Standard, and leaves its user to OpenShift', async () => {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  const { spec } = shipped('Deployment').spec.template;
  await t.admin.apply(
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'strict', labels } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: spec.serviceAccountName, namespace: 'strict' } },
  );
  const create = (podSpec) =>
    t.admin.api.call('POST', '/api/v1/namespaces/strict/pods?dryRun=All', {
      body: { metadata: { name: 'a' }, spec: podSpec },
    });
  await create(spec);
  await expect(create({ ...spec, hostPID: true })).rejects.toThrow('PodSecurity');
  expect(JSON.stringify(spec)).not.toMatch(/runAsUser|fsGroup/);
});

test("the manual's lines point every link at the site's copy, and it names every alert and metric", () => {
  const { rules } = shipped('PrometheusRule', 'poolwarden').spec.groups[0];
  for (const { alert, annotations } of rules) {
    expect(annotations.runbook_url).toMatch(
      /^https:\/\/git\.example\.com\/\S+\/docs\/(monitoring\.md#the-alerts$|\{\{ if )/,
    );
    expect(manual).toContain(`| \`${alert}\``);
  }
  for (const metric of Object.keys(METRICS)) expect(manual).toContain(`| \`poolwarden_${metric}\``);
});

test.each(['0', '121', '1.5', 'often'])('an interval of %s is refused', async (interval) => {
  expect(await t.cli(['exporter', '--interval', interval])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('seconds from 1 to 120'),
  });
});
