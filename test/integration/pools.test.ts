import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cordoned, file, MCO, pool, renderedConfig } from '../../sandbox/objects/machine-config.ts';
import { launcher } from '../../sandbox/package-files.ts';
import { Child, waitFor } from '../../sandbox/processes.ts';
import { NodeControllerStandIn } from '../../sandbox/stand-ins/node-controller.ts';
import { parseDocuments } from '../../shared/yaml.ts';
import { poolwarden } from '../support/cli.ts';
import { standInServer, withCa } from '../support/connecting.ts';
import { testFiles } from '../support/files.ts';
import { listening } from '../support/loopback.ts';
import { motd, node, rollingPool, settledPool, source, sourceList } from '../support/rolling-pool.ts';
import { useSandbox } from '../support/sandbox.ts';

const two = [node('w-0'), node('w-1')];
const fromFiles = (objects, ...words) => poolwarden([...words, '-f', '-'], {}, JSON.stringify(objects));

describe('from files', () => {
  const restartOnly = [...rollingPool(two), renderedConfig('b', [motd, file('/etc/chrony.conf', 'x')])];
  const withoutConfigs = rollingPool(two).filter(({ kind }) => kind !== 'MachineConfig');

  test.each([
    ['an updated pool', settledPool(two), ['--fail-on', 'drain'], 0],
    ['a rollout', rollingPool(two), [], 0],
    ['a reboot with --fail-on', rollingPool(two), ['--fail-on', 'reboot'], 1],
    ['a restart with --fail-on', restartOnly.toSpliced(2, 1), ['--fail-on', 'drain'], 0],
    ['an unknown cost with --fail-on', withoutConfigs, ['--fail-on', 'reboot'], 1],
    ['a stalled pool', rollingPool([cordoned(node('w-0'))]), [], 1],
    ['an unknown pool', rollingPool(two), ['wroker'], 2],
    ['input with no pool', two, [], 2],
    ['--watch', rollingPool(two), ['--watch'], 2],
    ['minutes that are no number', rollingPool(two), ['--minutes-per-node', 'ten'], 2],
  ])('%s exits as documented', async (_, objects, words, code) => {
    expect((await fromFiles(objects, 'pools', ...words)).code).toBe(code);
  });

  test('the table fits 80 columns, and no format lets out a secret or a control character', async () => {
    const reason = `\u001b[2J\u202e${'a-very-long-word'.repeat(9)} and more words\nhunter2`;
    const objects = [
      ...rollingPool([node('w-0', { state: 'Degraded', reason })]).toSpliced(2, 1),
      renderedConfig('b', [file('/etc/motd', 'hunter2')]),
      pool('a-pool-with-a-very-long-name-indeed', 'a', { nodes: 2000 }),
    ];
    const { stdout } = await fromFiles(objects, 'pools');
    const table = stdout.split('\n\n')[1];
    expect(table).toContain('a-pool-with-a-very-long-name-indeed');
    expect(table.split('\n').filter((line) => line.length > 80)).toEqual([]);
    for (const format of ['text', 'json', 'markdown']) {
      const { stdout: shown } = await fromFiles(objects, 'pools', 'worker', '-o', format);
      expect(shown).toContain('/etc/motd');
      for (const leak of ['hunter2', btoa('hunter2'), '\u001b', '\u202e']) expect(shown).not.toContain(leak);
    }
  });

  test('plan takes a rule, and its error for a pool gives commands that work', async () => {
    const { results } = await fromFiles(rollingPool(two), 'plan', 'pool-health', 'worker', '-o', 'json');
    expect(results).toMatchObject([{ rule: 'pool-health', key: 'worker' }]);
    const { code, stderr } = await fromFiles(rollingPool(two), 'plan', 'worker');
    const commands = [...stderr.matchAll(/use: poolwarden (.*)/g)].map(([, words]) => words.split(' '));
    expect([code, commands.length]).toEqual([2, 2]);
    for (const words of commands) {
      expect((await poolwarden(words, {}, JSON.stringify(rollingPool(two)))).stdout).toContain(
        '2 nodes will drain and reboot',
      );
    }
  });
});

describe('on a cluster', () => {
  const t = useSandbox();
  const withSource = [
    ...rollingPool(two, { spec: sourceList('50-nosmt') }),
    source('50-nosmt', [], { kernelArguments: ['nosmt'] }),
  ];

  test('it names the cause, the order and a budget in the way', async () => {
    const inShop = (name) => ({ name, namespace: 'default', labels: { app: 'db' } });
    const budget = {
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      metadata: inShop('db'),
      spec: { minAvailable: 1, selector: { matchLabels: { app: 'db' } } },
    };
    const spec = { nodeName: 'w-1', containers: [{ name: 'db', image: 'db' }] };
    onTestFinished(() => t.admin.remove(budget));
    await t.admin.apply(...withSource, budget, {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: inShop('db-0'),
      spec,
      status: { phase: 'Running' },
    });
    const { code, json } = await t.cli(['pools', '-o', 'json', '--minutes-per-node', '7']);
    expect([code, json.pools]).toMatchObject([
      0,
      [
        {
          state: 'updating',
          context: expect.any(String),
          nodes: { total: 2, left: 2, atOnce: 1 },
          batches: [['w-0'], ['w-1']],
          minutes: 14,
          changes: [
            {
              cause: 'kernelArguments',
              before: [],
              after: ['nosmt'],
              sources: [{ kind: 'MachineConfig', name: '50-nosmt' }],
            },
          ],
          blockers: [],
          warnings: [{ reason: 'DrainBlocked', name: 'db' }],
        },
      ],
    ]);
  });

  test.each([
    [['machineconfigpools', 'machineconfigs', 'nodes'], 'updating', true],
    [['machineconfigpools', 'nodes'], 'updating', null],
    [['machineconfigpools'], 'unknown', null],
  ])('a person who may read only %j is told so, and is shown the rest', async (resources, state, reboot) => {
    const rbac = 'rbac.authorization.k8s.io';
    const metadata = { name: `reader-${resources.length}` };
    await t.admin.apply(
      ...withSource,
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { ...metadata, namespace: 'default' } },
      {
        apiVersion: `${rbac}/v1`,
        kind: 'ClusterRole',
        metadata,
        rules: [{ apiGroups: ['', MCO], resources, verbs: ['get', 'list'] }],
      },
      {
        ...{ apiVersion: `${rbac}/v1`, kind: 'ClusterRoleBinding', metadata },
        roleRef: { apiGroup: rbac, kind: 'ClusterRole', ...metadata },
        subjects: [{ kind: 'ServiceAccount', ...metadata, namespace: 'default' }],
      },
    );
    const { json, stderr } = await t.cli(['pools', '-o', 'json'], {
      KUBECONFIG: await t.sandbox.kubeconfigOf(metadata.name, 'default'),
    });
    expect(json?.pools, stderr).toMatchObject([{ state, forecast: { reboot } }]);
    expect(JSON.stringify(json.pools[0].warnings)).toContain('You do not have permission to read kubeletconfigs');
  });

  test('--all-contexts shows the cluster that is up beside the one that is down, and names what it leaves out', async () => {
    await t.admin.apply(...settledPool(two));
    const down = await listening(createServer((socket) => socket.destroy()));
    const [config] = parseDocuments(readFileSync(t.sandbox.kubeconfig, 'utf8'), 'the kubeconfig');
    config.clusters.push({ name: 'down', cluster: { server: down.url } });
    config.contexts.unshift({ name: 'down', context: { ...config.contexts[0].context, cluster: 'down' } });
    config.clusters.push({ name: 'hosted', cluster: { server: (await standInServer()).url, ...withCa } });
    const context = { ...config.contexts[0].context, cluster: 'hosted' };
    config.contexts.push({ name: 'hosted', context });
    const write = testFiles();
    const hidden = {
      clusters: [{ name: 'west', cluster: { server: `${down.url}/west` } }],
      contexts: [{ name: 'down', context: { cluster: 'west' } }],
    };
    const KUBECONFIG = `${write('first', config)}:${write('second', hidden)}`;
    const { code, json, stderr } = await t.cli(['pools', '--all-contexts', '-o', 'json'], { KUBECONFIG });
    expect(stderr.trim().split('\n')).toEqual([
      expect.stringContaining('leaves out context "hosted". This cluster has no MachineConfigPool.'),
    ]);
    expect([code, json]).toMatchObject([
      2,
      {
        pools: [{ context: config.contexts[1].name, state: 'updated' }],
        errors: [
          { context: 'down', reason: 'ApiUnreachable' },
          { context: 'down', reason: 'NoCluster', message: expect.stringContaining('second is not checked') },
        ],
      },
    ]);
  });

  test.each([
    [['--fail-on', 'reboot'], 1],
    [[], 2],
  ])('--watch %j does not exit 0 when its reader leaves early', async (flags, code) => {
    await t.admin.apply(...rollingPool(two));
    const watching = new Child(process.execPath, [launcher(), 'pools', '--watch', ...flags], {
      KUBECONFIG: t.sandbox.kubeconfig,
    });
    onTestFinished(() => watching.stop());
    watching.process.stdout.destroy();
    await waitFor('the watch to end', () => watching.hasExited);
    expect(watching.process.exitCode).toBe(code);
  });

  test('--watch follows a rollout to its end', async () => {
    await t.admin.apply(...withSource);
    const watching = new Child(process.execPath, [launcher(), 'pools', '--watch'], {
      KUBECONFIG: t.sandbox.kubeconfig,
    });
    onTestFinished(() => watching.stop());
    await waitFor('the first table', () => watching.tail.includes('0/2'));
    const operator = new NodeControllerStandIn(t.admin, 'worker');
    while (await operator.step());
    await waitFor('the watch to end', () => watching.hasExited);
    expect([watching.process.exitCode, watching.tail]).toEqual([
      0,
      expect.stringContaining('  worker: updated, 2 of 2 nodes done'),
    ]);
  });

  test('run takes a rule, and runs no other', async () => {
    await t.admin.apply(...withSource);
    expect((await t.cli(['run', 'rollout', '-o', 'json'])).results).toMatchObject([
      { rule: 'rollout', outcome: 'changed' },
    ]);
  });
});
