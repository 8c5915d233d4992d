import { expect, onTestFinished, test } from 'vitest';
import { functionNames } from '../../functions/index.ts';
import {
  condition,
  cordoned,
  kubeletConf,
  kubeletConfig,
  MCO,
  pool,
  poolNode,
  renderedConfig,
} from '../../sandbox/objects/machine-config.ts';
import { moves, nodeConfig, play } from '../../sandbox/stand-ins/latency-operators.ts';
import { NodeControllerStandIn } from '../../sandbox/stand-ins/node-controller.ts';
import { numaOperator, numaStatus, SINGLE_NODE } from '../../sandbox/stand-ins/numa-operator.ts';
import { passingFaults } from '../../sandbox/stand-ins/passing-faults.ts';
import { kubeletSettingsIn } from '../../sandbox/stand-ins/reading.ts';
import { watchAudit } from '../support/audit.ts';
import { startProxy } from '../support/proxy.ts';
import { node, rollingPool, settledPool } from '../support/rolling-pool.ts';
import { useSandbox } from '../support/sandbox.ts';

const t = useSandbox({ overlays: ['numa', 'hosted'] });
const findings = async () =>
  (await t.cli(['status', '-o', 'json'])).results.flatMap(({ rule, outcome, reason }) =>
    rule === 'pool-health' ? `${outcome} ${reason}` : [],
  );

test('a stall waits 15 minutes, then reaches status with one Event, and goes when it is cleared', async () => {
  const objects = rollingPool([cordoned(node('w-0')), node('w-1')]);
  await t.admin.apply(...objects);
  const fn = await t.start('pool-paused', { env: { SKIP_RULES: 'rollout' } });
  const audit = watchAudit(t.sandbox);
  await fn.notify(objects[0]);
  expect(await findings()).toEqual(['waiting AwaitingCapacity']);

  await t.ageLedger(15);
  await fn.sweep();
  await fn.sweep();
  expect(await findings()).toEqual(['blocked NoCapacity']);
  expect(await t.events()).toMatchObject([
    { reason: 'NoCapacity', type: 'Warning', involvedObject: { name: 'worker' } },
  ]);

  await t.admin.patch(node('w-0'), { spec: { unschedulable: false } });
  await fn.sweep();
  expect([await findings(), await audit.writes()]).toEqual([[], []]);
});

test('the role lets it see a failed ContainerRuntimeConfig', async () => {
  const failed = {
    ...kubeletConfig('c', 'worker'),
    kind: 'ContainerRuntimeConfig',
    status: { conditions: [condition('Failure', true)] },
  };
  await t.admin.apply(...settledPool([node('w-0')]), failed);
  await (await t.start('pool-paused')).sweep();
  expect(await findings()).toEqual(['blocked ConfigFailed']);
});

test('an event asks for nothing twice, although two rules need it', async () => {
  const objects = rollingPool([node('w-0')], { spec: { paused: true } });
  await t.admin.apply(...objects);
  const fn = await t.start('pool-paused');
  await fn.notify(objects[0]);
  const audit = watchAudit(t.sandbox);
  await fn.notify(objects[0]);
  const asked = (await audit.requests())
    .map(({ requestURI }) => requestURI)
    .filter((uri) => !uri.includes('configmaps'));
  expect(asked.some((uri) => uri.includes('/nodes'))).toBe(true);
  expect(asked).toEqual([...new Set(asked)]);
});

test('a warm event reads no rendered config whole, yet sees at once that one was edited or deleted', async () => {
  const objects = rollingPool([node('w-0')], { spec: { paused: true } });
  const [worker, from, to] = objects;
  await t.admin.apply(...objects);
  const proxy = await startProxy(t.sandbox);
  onTestFinished(proxy.close);
  const whole = [];
  proxy.intercept = ({ path, headers }, forward) => {
    if (/machineconfigs\/[ab]$/.test(path) && !headers.accept.includes('PartialObjectMetadata'))
      whole.push(path.at(-1));
    return forward();
  };
  const fn = await t.start('pool-paused', { server: proxy.url });
  async function afterEvent() {
    await fn.notify(worker);
    const { annotations } = (await t.admin.get(worker)).metadata;
    return [whole.splice(0).sort(), JSON.parse(annotations['poolwarden.dev/rollout']).reboot];
  }
  expect(await afterEvent()).toEqual([['a', 'b'], true]);
  expect(await afterEvent()).toEqual([[], true]);
  await t.admin.patch(to, { spec: { kernelArguments: null } });
  expect(await afterEvent()).toEqual([['b'], false]);
  await t.admin.remove(from);
  await fn.notify(worker);
  expect(await findings()).toEqual(['blocked NodeConfigMissing']);
});

test("no rule is ever blocked by a healthy upgrade, with slow nodes and the operator's passing faults", async () => {
  const { admin } = t;
  const worker = pool('worker', 'none', { nodes: 3 });
  await admin.apply(worker, kubeletConfig('tuning', 'worker', SINGLE_NODE), nodeConfig('MediumUpdateAverageReaction'));
  await play(admin, ...Object.values(moves));
  const old = (await admin.get(worker)).spec.configuration.name;
  await admin.apply(
    ...[0, 1, 2].map((n) => poolNode(`w-${n}`, ['worker'], old)),
    numaOperator({ nodeGroups: [{ poolName: 'worker' }] }, numaStatus('4.22', ['worker'])),
    renderedConfig('upgraded', [kubeletConf(await kubeletSettingsIn(admin, old))], { osImageURL: 'new' }, '4.21.0'),
  );
  const running = await Promise.all(functionNames.map((name) => t.start(name)));
  const operator = new NodeControllerStandIn(admin, 'worker', { bootMs: 55 * 60_000 });
  const seen = new Set();
  const look = async () => {
    for (const result of (await Promise.all(running.map((fn) => t.retry(fn, {})))).flat()) {
      expect(['blocked', 'failed'], JSON.stringify(result)).not.toContain(result.outcome);
      seen.add(result.rule);
    }
  };

  for await (const _ of passingFaults(admin, worker, kubeletConfig('tuning', 'worker'))) {
    await look();
    expect((await t.cli(['pools', '-o', 'json'])).json.pools).toMatchObject([{ blockers: [] }]);
  }
  await admin.patch(worker, { spec: { configuration: { name: 'upgraded' } } });
  await look();
  while (await operator.step()) {
    await look();
    // A free place is filled within seconds. Every other phase takes most of an hour.
    const nodes = await admin.list({ apiVersion: 'v1', kind: 'Node' });
    if (nodes.some(({ metadata }) => metadata.annotations[`${MCO}/state`] === 'Working')) await t.ageLedger(55);
    await look();
  }
  expect((await admin.get(worker)).status.configuration.name).toBe('upgraded');
  expect([...seen]).toEqual(
    expect.arrayContaining(['rte-config', 'numa-status', 'rollout', 'pool-health', 'latency-profile']),
  );
});
