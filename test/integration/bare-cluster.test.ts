import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { minimalCrds } from '../../sandbox/crds.ts';
import { installCrds } from '../../sandbox/install.ts';
import { namespace, pool } from '../../sandbox/objects/machine-config.ts';
import { daemonPod, EVICTED, hostedNode, UPGRADING } from '../../sandbox/stand-ins/hypershift.ts';
import { poolwarden, verdicts } from '../support/cli.ts';
import { tunnelProxy } from '../support/connecting.ts';
import { layeredPool } from '../support/layered-pool.ts';
import { useSandbox } from '../support/sandbox.ts';

// This cluster has neither Poolwarden nor any CRD installed.
const t = useSandbox({ definitions: [] });
const dead = daemonPod('a', EVICTED);

test('plan shows the rescue and writes nothing; run makes it', async () => {
  await t.admin.apply(namespace('blue-upgrade'), hostedNode('a', UPGRADING), dead);
  const planned = await t.cli(['plan']);
  expect(planned).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('delete Pod blue-upgrade/machine-config-daemon-a'),
  });
  expect([await t.admin.get(dead), await t.events()]).toEqual([expect.anything(), []]);

  const ran = await t.cli(['run', 'mcd-pod', '-o', 'json'], { LOG_LEVEL: 'INFO', NUMA_NAMESPACE: 'A' });
  expect([ran.code, ran.stderr, verdicts(ran.results)]).toEqual([0, '', ['upgrade-pod a changed PodDead']]);
  expect([await t.admin.get(dead), await t.admin.get(namespace('poolwarden'))]).toEqual([undefined, undefined]);
  expect((await t.cli(['plan'])).code).toBe(0);
});

test('run exits 1 when blocked, with one Event for any number of runs', async () => {
  await t.admin.apply(namespace('blue-upgrade'), hostedNode('a', { ...UPGRADING, state: 'Degraded' }));
  expect([(await t.cli(['run'])).code, (await t.cli(['run'])).code]).toEqual([1, 1]);
  expect(await t.events()).toHaveLength(1);
});

test('errors name the cause and the cure, and exit 2', async () => {
  await t.admin.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'nobody', namespace: 'default' } });
  const powerless = await t.sandbox.kubeconfigOf('nobody', 'default');
  for (const [running, words] of [
    [poolwarden(['plan']), 'No cluster is configured. Log in'],
    [t.cli(['plan', '--kubeconfig', powerless]), 'No permission'],
    [t.cli(['--context', 'other', 'run']), 'its contexts: sandbox'],
    [t.cli(['run', 'mcd']), 'The functions are mcd-pod'],
    [t.cli(['plan', t.sandbox.folder]), 'Put -f before'],
    [t.cli(['serve', 'mcd']), 'The functions are mcd-pod'],
    [t.cli(['run', 'mcd-pod', '../../secrets']), 'not the name'],
    [t.cli(['run', 'pool-paused', 'mcp/worker']), 'not the name'],
    [t.cli(['serve', 'mcd-pod'], { MODE: 'dry' }), 'Bad setting MODE'],
    [t.cli(['run'], { MODE: 'obsrve' }), 'Bad setting MODE'],
    [t.cli(['plan'], { NUMA_NAMESPACE: 'A' }), 'Bad setting NUMA_NAMESPACE'],
    [t.cli(['plan', '--frobnicate']), 'unknown option'],
  ]) {
    const { code, stdout, stderr } = await running;
    expect([code, stdout + stderr]).toEqual([2, expect.stringContaining(words)]);
  }
});

test("a kubeconfig's proxy is used", async () => {
  const { host, port } = new URL(t.sandbox.controlPlane.url);
  const proxy = await tunnelProxy(port);
  const config = JSON.parse(readFileSync(t.sandbox.kubeconfig, 'utf8'));
  const file = `${t.sandbox.kubeconfig}.proxied`;
  config.clusters[0].cluster['proxy-url'] = proxy.url;
  writeFileSync(file, JSON.stringify(config));
  expect([(await t.cli(['plan', '--kubeconfig', file])).code, new Set(proxy.targets)]).toEqual([0, new Set([host])]);
});

// This test must stay last, because it installs CRDs and Poolwarden.
test('a running function takes up a CRD that appears late', async () => {
  await installCrds(
    t.admin,
    minimalCrds.filter(({ spec }) => spec.group.endsWith('knative.dev')),
  );
  await t.sandbox.install('numa');
  const fn = await t.start('pool-paused');
  expect([await t.retry(fn), (await fn.notify(pool('edge', ''))).status]).toEqual([[], 202]);

  await installCrds(t.admin, minimalCrds);
  await t.admin.apply(...layeredPool('edge').building);
  expect(verdicts(await t.retry(fn))).toEqual([
    'rollout edge changed PoolHeld',
    'pool-health edge unchanged NotStalled',
    'history edge unchanged ProgressSeen',
  ]);
});
