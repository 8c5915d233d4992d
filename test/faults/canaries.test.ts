import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { findBinaries } from '../../sandbox/binaries.ts';
import { MCO } from '../../sandbox/objects/machine-config.ts';
import { Sandbox } from '../../sandbox/sandbox.ts';
import { FAULTS } from '../../sandbox/stand-ins/machine.ts';
import { watchAudit } from '../support/audit.ts';
import { crds } from '../support/conformance.ts';
import { emptyCluster } from '../support/empty-cluster.ts';
import { liveCanary, startAlerts } from '../support/live-canary.ts';
import { startProxy } from '../support/proxy.ts';
import { Copies } from './copies.ts';
import { Disturbance } from './disturbance.ts';
import { chooseSeeds, Draws } from './draws.ts';
import { ProxyCa } from './proxy-ca.ts';

/** These rules write nothing that a canary depends on, and would double the cost of a seed. */
const SKIP_RULES = 'rte-config,numa-status,rollout,pool-health,history';
const ROOM = [1, 3, '100%'];
const tally = {};
const count = (what, more = 1) => Object.assign(tally, { [what]: (tally[what] ?? 0) + more });
let sandbox, proxy, alerts, copies;

beforeAll(async () => {
  sandbox = await Sandbox.start(await findBinaries(process.env, console.log), crds());
  await sandbox.install('standalone');
  const ca = new ProxyCa(sandbox.folder);
  proxy = await startProxy(sandbox, ca.replace());
  alerts = await startAlerts();
  copies = new Copies(sandbox, proxy, ca.file, { SKIP_RULES, ALERTMANAGER_URL: alerts.url });
});

beforeEach(async () => {
  await emptyCluster(sandbox.admin);
  const intercept = (request, forward) =>
    copies.revoked.has(request.headers.authorization) ? { status: 401 } : forward();
  Object.assign(proxy, { aheadMs: 0, intercept });
});

afterAll(async () => {
  if (process.env.SEEDS) console.log('With canaries:', tally);
  proxy?.close();
  alerts?.close();
  await sandbox?.stop();
});

async function poolFor(seed, { random, pick }, wake, soaks) {
  const maxUnavailable = ROOM[seed % ROOM.length];
  const annotations = { canary: pick(soaks) };
  const options = { nodeCount: pick([3, 3, 4]), maxUnavailable, zones: random() < 0.5, annotations, random };
  const gpu = await liveCanary(sandbox, proxy, wake, options);
  alerts.machines = gpu.machines;
  if (random() < 0.4) {
    gpu.machines.addCrashingPod(pick(gpu.nodes).metadata.name);
    count('pools with a pod that crashed before');
  }
  proxy.aheadMs += random() * 5 * 60_000;
  await gpu.machines.report();
  return gpu;
}

/** Mostly the time between two sweeps, and sometimes that until an event. */
const someMinutes = ({ random }) => (random() < 0.7 ? 10 : 1 + random() * 9);

test.each(chooseSeeds(process.env))('healthy seed %i finishes, and is never stopped', async (seed) => {
  const draws = new Draws(`${seed} healthy`);
  const gpu = await poolFor(seed, draws, () => copies.sweep('pool-paused'), ['0s', '10m', '30m']);
  await gpu.target('reboot');
  await gpu.settle();
  const hasEnded = async () => (await gpu.annotation('stopped')) ?? gpu.isUpdated();
  while (!(await hasEnded()) && proxy.aheadMs < 4 * 3_600_000) await gpu.pass(someMinutes(draws));

  const { metadata, spec } = await gpu.read();
  expect(await hasEnded(), metadata.annotations['poolwarden.dev/soak']).toBe(true);
  expect([Object.keys(metadata.annotations), !!spec.paused]).toEqual([['poolwarden.dev/canary'], false]);
  count('healthy rollouts finished');
  count('healthy nodes updated', gpu.nodes.length);
});

test.each(chooseSeeds(process.env))('faulty seed %i starts no second node', async (seed) => {
  const draws = new Draws(`${seed} faulty`);
  const faults = new Disturbance(seed, copies, tally);
  proxy.intercept = faults.intercept;
  // The controller acts beside the function, as well as after it.
  const wake = (pool) => Promise.all([faults.deliver({ 'pool-paused': [pool] }), gpu.operator.step()]);
  const gpu = await poolFor(seed, draws, wake, ['20m', '30m']);
  // Any 36 seeds in a row meet each fault with each amount of room.
  const fault = FAULTS[Math.floor(seed / ROOM.length + (seed % ROOM.length) * 4) % FAULTS.length];
  const audit = watchAudit(sandbox);
  await gpu.target('reboot', fault);
  await gpu.settle();

  // Every event may be lost, but no more than one sweep in two.
  for (let round = 0; !(await gpu.annotation('stopped')) && round < 20; round++) {
    if (draws.random() < 0.2 && faults.count('foreign unpause'))
      await sandbox.admin.patch(gpu.pool, { spec: { paused: false } });
    await gpu.pass(someMinutes(draws));
    if (round % 2 === 1) await copies.sweep('pool-paused');
  }
  await sandbox.admin.patch(gpu.pool, { spec: { paused: false } });
  await gpu.operator.settle();

  const entries = await audit.everyones();
  const started = entries
    .filter(({ objectRef, responseStatus }) => objectRef?.resource === 'nodes' && responseStatus.code < 300)
    .filter(({ requestObject }) => requestObject?.metadata?.annotations?.[`${MCO}/desiredConfig`])
    .map(({ objectRef }) => objectRef.name);
  const story = `${fault}: ${await gpu.annotation('soak')}`;
  expect([...new Set(started)], story).toHaveLength(1);
  expect(await gpu.annotation('stopped'), story).toContain(fault === 'alert' ? 'StorageDegraded' : started[0]);
  const isDenied = ({ user, responseStatus }) =>
    user.username.includes(':poolwarden:') && [403, 422].includes(responseStatus.code);
  expect(entries.filter(isDenied)).toEqual([]);
  count(`stopped for ${fault}`);
  count('starts refused', gpu.operator.refusals);
});
