import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { findBinaries } from '../../sandbox/binaries.ts';
import { EventSources } from '../../sandbox/event-sources.ts';
import { policiesInForce } from '../../sandbox/install.ts';
import {
  imageNamed,
  MCO,
  machineConfig,
  mcoAnnotations,
  osBuild,
  osConfig,
  poolNode,
} from '../../sandbox/objects/machine-config.ts';
import { windowInThreeDays } from '../../sandbox/objects/window.ts';
import { waitFor } from '../../sandbox/processes.ts';
import { Sandbox } from '../../sandbox/sandbox.ts';
import { watchAudit } from '../support/audit.ts';
import { poolwarden } from '../support/cli.ts';
import { crds } from '../support/conformance.ts';
import { emptyCluster } from '../support/empty-cluster.ts';
import { liveCanary, startAlerts } from '../support/live-canary.ts';
import { startProxy } from '../support/proxy.ts';
import { eventsIn } from '../support/sandbox.ts';
import { createSite } from '../support/site.ts';

// Poolwarden takes its time from the proxy here, and the guard from the API server. So minutes can pass, and a permit
// lasts longer than it says.

let sandbox, admin, proxy, alerts, fn, KUBECONFIG;
const start = (env) => sandbox.startFunction('pool-paused', { server: proxy.url, env });

beforeAll(async () => {
  sandbox = await Sandbox.start(await findBinaries(process.env, console.log), crds());
  await sandbox.install('standalone');
  ({ admin } = sandbox);
  [proxy, alerts] = await Promise.all([startProxy(sandbox), startAlerts()]);
  KUBECONFIG = sandbox.controlPlane.kubeconfig('person', sandbox.controlPlane.adminToken, proxy.url);
});
beforeEach(async () => {
  await emptyCluster(admin);
  proxy.aheadMs = 0;
  if (!fn || fn.child.hasExited) fn = await start({ ALERTMANAGER_URL: alerts.url });
});
afterAll(async () => {
  proxy?.close();
  alerts?.close();
  await sandbox?.stop();
});

const cli = (...words) => poolwarden(words, { KUBECONFIG });
const oneLine = (text) => text.replace(/\s+/g, ' ');
const said = async (...words) => oneLine((await cli(...words)).stdout);
const entryOf = async (name) => (await cli('pools', name, '-o', 'json')).json.pools[0];
const events = async () =>
  (await eventsIn(admin))
    .filter(({ reason }) => !reason.startsWith('Forecast'))
    .sort((a, b) => a.metadata.resourceVersion - b.metadata.resourceVersion);
const node = (name) => ({ apiVersion: 'v1', kind: 'Node', metadata: { name } });
const QUIET = { random: () => 0 };

/** Pool gpu, whose last node is the controller's first pick. */
async function poolWith(options, wake = (pool) => fn.notify(pool)) {
  const made = await liveCanary(sandbox, proxy, wake, { annotations: { canary: '30m' }, ...options });
  alerts.machines = made.machines;
  return made;
}

async function rollOut(pool, ...target) {
  await pool.target(...target);
  await pool.settle();
}

const untilStopped = (pool) => pool.pass(120, () => pool.annotation('stopped'));

test('a healthy change goes through every stage, and each view tells which', async () => {
  const gpu = await poolWith();
  const audit = watchAudit(sandbox);
  await gpu.target('reboot');
  await fn.notify(gpu.pool);
  expect(await entryOf('gpu')).toMatchObject({
    canary: { node: 'gpu-2', stage: 'waiting', soakEndsAt: null },
    gate: { heldBy: ['canary'] },
  });

  await gpu.step();
  await fn.notify(gpu.pool);
  expect(await said('pools', 'gpu')).toMatch(/waits for its canary, gpu-2\..* is taking the change first/);
  await gpu.settle();
  expect(await said('pools', 'gpu')).toMatch(/while node gpu-2 offers no nvidia.com\/gpu.* normal for some minutes/);

  await gpu.pass(32);
  expect(await said('pools', 'gpu')).toContain(
    'Node gpu-2 has the change, and has been healthy for 12 of 30 minutes, with 2 pods. Then 2 nodes follow.',
  );
  const { canary, gate } = await entryOf('gpu');
  expect([canary.stage, gate.startsAt, await gpu.sentTo('reboot')]).toEqual(['soaking', canary.soakEndsAt, ['gpu-2']]);
  expect((Date.parse(canary.soakEndsAt) - proxy.now()) / 60_000).toBeCloseTo(17.5, 0);

  await gpu.pass(20);
  expect((await entryOf('gpu')).canary).toEqual({ node: 'gpu-2', stage: 'rolling', soakEndsAt: null });
  await gpu.pass(60, gpu.isUpdated);
  expect(Object.keys((await gpu.read()).metadata.annotations)).toEqual(['poolwarden.dev/canary']);
  expect(await said('history')).toMatch(/gpu-2 was the canary\. Its soak began on .*, and ended on /);
  const ofCanary = (await events()).filter(({ reason }) => !reason.startsWith('Rollout'));
  expect(ofCanary.map(({ type, reason }) => `${type} ${reason}`)).toEqual(
    ['CanaryAdmitted', 'CanaryStarted', 'SoakNoted', 'NodesAdmitted'].map((reason) => `Normal ${reason}`),
  );

  const requests = await audit.requests();
  const ofPods = requests.filter(({ objectRef }) => objectRef?.resource === 'pods');
  const selectors = ofPods.map(({ requestURI }) => new URL(requestURI, proxy.url).searchParams.get('fieldSelector'));
  expect([...new Set(selectors)].sort()).toEqual([0, 1, 2].map((n) => `spec.nodeName=gpu-${n}`));
  expect(requests.filter(({ responseStatus }) => [403, 422].includes(responseStatus.code))).toEqual([]);
});

const SIGNS = Object.entries({
  'not-ready': 'node gpu-2 is not Ready',
  'no-boot': 'node gpu-2 is not Ready',
  reboots: 'node gpu-2 has had an unplanned reboot',
  device: 'node gpu-2 has lost nvidia.com/gpu',
  'huge-pages': 'node gpu-2 has lost hugepages-1Gi',
  crash: 'a pod of Deployment apps/cart keeps crashing on node gpu-2',
  sandbox: 'a pod of Deployment apps/cart cannot start on node gpu-2',
  'daemon-unready': 'the pod of DaemonSet apps/storage is not ready on node gpu-2',
  alert: 'the critical alert StorageDegraded is firing',
});
const ROOM = [1, 3, '100%'];
// Each sign takes one amount of room in turn. With EVERY_CASE=1, it takes all three.
const cases = SIGNS.flatMap((sign, n) =>
  (process.env.EVERY_CASE ? ROOM : [ROOM[n % ROOM.length]]).map((room) => [sign[0], room, sign[1]]),
);

test.each(cases)(
  '%s stops a pool with room for %s after one node, and a revert restores it',
  async (fault, room, sign) => {
    let draws = 0;
    const gpu = await poolWith({ maxUnavailable: room, random: () => (draws++ * 0.618) % 1 });
    await rollOut(gpu, 'reboot', fault);
    await untilStopped(gpu);
    const reason = await gpu.annotation('stopped');
    expect(reason).toContain(`Poolwarden saw that ${sign}`);
    expect(await gpu.sentTo('reboot')).toEqual(['gpu-2']);

    await rollOut(gpu, 'start');
    expect(await gpu.sentTo('reboot')).toEqual(['gpu-2']);
    const resumed = await said('resume', 'gpu');
    if (sign.includes('not Ready')) {
      // The controller sends no config to a node that is down, so a person must.
      expect(reason).toContain('A revert does not reach a node that is not Ready');
      expect(resumed).toContain('The pool is stalled');
      await admin.annotate(node('gpu-2'), mcoAnnotations({ desiredConfig: gpu.configs.start }));
    }
    await gpu.settle();
    await gpu.pass(10);
    expect([await gpu.isUpdated(), await gpu.sentTo('reboot')]).toEqual([true, []]);
    expect(Object.keys((await gpu.read()).metadata.annotations)).toEqual(['poolwarden.dev/canary']);
  },
);

test('a fault on the third node stops the pool there, is recorded, and is accepted by resuming', async () => {
  const gpu = await poolWith({ nodeCount: 5, annotations: { canary: '10m' }, ...QUIET });
  await rollOut(gpu, 'reboot', 'daemon-unready', 3);
  await untilStopped(gpu);
  expect(await gpu.sentTo('reboot')).toEqual(['gpu-2', 'gpu-3', 'gpu-4']);
  const sign = 'the pod of DaemonSet apps/storage is not ready on node gpu-2';
  const { code, stdout } = await cli('pools', 'gpu');
  expect([code, oneLine(stdout)]).toEqual([1, expect.stringMatching(`${sign}.* revert .* poolwarden resume gpu`)]);
  // The stop is a change of the pool, and so an event.
  await fn.notify(gpu.pool);
  expect(await said('history')).toMatch(new RegExp(`Poolwarden stopped pool gpu on .*${sign}.* gpu-4 was the canary`));

  await cli('resume', 'gpu');
  await gpu.settle();
  expect([await gpu.isUpdated(), await gpu.annotation('stopped')]).toEqual([true, undefined]);
});

test('a canary that is deleted while it is down stops the pool', async () => {
  const gpu = await poolWith();
  await rollOut(gpu, 'reboot', 'no-boot');
  await admin.remove(node('gpu-2'));
  await gpu.operator.step();
  await gpu.settle();
  expect(await gpu.annotation('stopped')).toContain('node gpu-2 was removed');
  expect(await gpu.sentTo('reboot')).toEqual([]);
});

test('with every function killed, a new target starts no node, no soak ends, and a permit runs out', async () => {
  const names = ['fresh', 'soaking', 'rolling'];
  // The guard goes by the real time, so the function's last run is dated back by a little more than a permit lasts.
  proxy.aheadMs = -31 * 60_000;
  const [fresh, soaking, rolling] = await Promise.all(
    names.map((name) => poolWith({ name, annotations: { canary: name === 'rolling' ? '0s' : '1m' }, ...QUIET })),
  );
  for (const pool of [soaking, rolling]) {
    await pool.target('reboot');
    await fn.notify(pool.pool);
    // The canary needs a permit that is good now.
    await pool.annotate({ admits: (await pool.annotation('admits')).replace(/^\d+/, '2999') });
    while (await pool.step());
    await fn.notify(pool.pool);
  }
  expect([(await soaking.soak()).stage, (await rolling.soak()).stage]).toEqual(['soaking', 'rolling']);
  await fn.child.stop('SIGKILL');

  proxy.aheadMs = 0;
  await fresh.target('reboot');
  await admin.patch(soaking.pool, { spec: { paused: false } });
  for (const { operator } of [fresh, soaking, rolling]) {
    operator.refusals = 0;
    await operator.settle();
    expect(operator.refusals).toBe(1);
  }
  const sent = await Promise.all([fresh, soaking, rolling].map((pool) => pool.sentTo('reboot')));
  expect(sent).toEqual([[], ['soaking-2'], ['rolling-2']]);
  expect(await said('pools', 'rolling')).toContain("no recent reading of the nodes' health");
});

test('the canary starts in a window and soaks outside it, and the rest wait for the next opening', async () => {
  const gpu = await poolWith({ annotations: { canary: '30m', window: windowInThreeDays() }, ...QUIET });
  await rollOut(gpu, 'reboot');
  expect(await gpu.sentTo('reboot')).toEqual([]);
  await cli('window', 'open', 'gpu', '--for', '10m');
  await gpu.settle();
  await gpu.pass(50);
  expect([await gpu.sentTo('reboot'), (await gpu.soak()).stage]).toEqual([['gpu-2'], 'rolling']);
  expect((await entryOf('gpu')).gate.heldBy).toEqual(['window']);
  await cli('window', 'open', 'gpu', '--for', '2h');
  await gpu.settle();
  expect(await gpu.isUpdated()).toBe(true);
});

test('a layered pool has a canary for a new config, and again for a new image alone', async () => {
  const gpu = await poolWith({ nodeCount: 2, annotations: { canary: '10m' }, image: imageNamed('old'), ...QUIET });
  const publish = (name, config) =>
    admin.apply(osBuild(name, 'gpu', config, 'Succeeded', imageNamed(name)), osConfig('gpu', imageNamed(name), name));
  const running = async (name) =>
    (await admin.list(node(''))).flatMap(({ metadata }) =>
      metadata.annotations[`${MCO}/desiredImage`] === imageNamed(name) ? metadata.name : [],
    );
  await publish('old', gpu.configs.start);
  await rollOut(gpu, 'reboot');
  expect(await gpu.sentTo('reboot')).toEqual([]);
  for (const name of ['first', 'second']) {
    await publish(name, gpu.configs.reboot);
    await gpu.operator.step();
    await gpu.settle();
    expect(await running(name)).toEqual(['gpu-1']);
    await gpu.pass(10);
    expect([await running(name), await gpu.isUpdated()]).toEqual([['gpu-0', 'gpu-1'], true]);
  }
});

test('a node that joins waits for no soak at rest, and is no canary during one', async () => {
  const gpu = await poolWith({ nodeCount: 2 });
  await gpu.settle();
  await admin.apply(poolNode('gpu-a', ['gpu'], gpu.configs.harmless));
  await gpu.operator.step();
  await gpu.settle();
  expect([await gpu.isUpdated(), await gpu.sentTo('harmless')]).toEqual([true, []]);

  await gpu.pass(20);
  await rollOut(gpu, 'reboot', 'device');
  await admin.apply(poolNode('gpu-b', ['gpu'], gpu.configs.reboot));
  await untilStopped(gpu);
  expect(await gpu.annotation('stopped')).toContain('node gpu-1 has lost');
  expect(await gpu.sentTo('reboot')).toEqual(['gpu-1', 'gpu-b']);
});

/** The control plane, and pool gpu, which waits for it. */
async function afterMaster(after, wake) {
  const master = await poolWith({ name: 'master', nodeCount: 2, annotations: {}, ...QUIET }, wake);
  const gpu = await poolWith({ nodeCount: 2, annotations: { after }, ...QUIET }, wake);
  await fn.sweep();
  return { master, gpu };
}

test('a canary that is wrongly put on the control plane keeps no other pool waiting', async () => {
  const { master, gpu } = await afterMaster('master');
  await admin.annotate(master.pool, { 'poolwarden.dev/canary': '30m' });
  await Promise.all([gpu.target('reboot'), master.target('reboot')]);
  proxy.aheadMs += 3 * 60_000;
  await gpu.settle();
  expect(await gpu.sentTo('reboot')).toEqual([]);
  await master.operator.settle();
  await fn.sweep();
  await gpu.settle();
  expect([await gpu.isUpdated(), !!(await master.read()).spec.paused]).toEqual([true, false]);
});

test('a pool waits for the control plane, whose own events wake it', async () => {
  const { master, gpu } = await afterMaster('master');
  await Promise.all([gpu.target('reboot'), master.target('reboot')]);
  proxy.aheadMs += 3 * 60_000;
  await gpu.settle();
  expect([await gpu.sentTo('reboot'), (await entryOf('gpu')).gate.heldBy]).toEqual([[], ['after']]);

  const sources = new EventSources(sandbox);
  onTestFinished(() => sources.stop());
  await sources.connect(fn);
  await master.operator.settle();
  await waitFor('pool gpu to be admitted', () => gpu.annotation('admits'));
  while (await gpu.step());
  await waitFor('pool gpu to finish', async () => (await gpu.step()) === false && gpu.isUpdated());
  await waitFor('the last events', () => sources.pending === 0);
  expect((await master.read()).spec.paused).toBeFalsy();
});

test('a fault in the control plane stops the pool that waits for it, and never the control plane', async () => {
  const { master, gpu } = await afterMaster('master 1h');
  await gpu.target('reboot');
  await rollOut(master, 'reboot', 'pull');
  await master.pass(30, () => gpu.annotation('stopped'));
  await gpu.settle();
  expect(await gpu.annotation('stopped')).toMatch(/cannot start on node master-\d.* reached pool master/);
  expect([await gpu.sentTo('reboot'), await master.isUpdated(), await master.annotation('stopped')]).toEqual([
    [],
    true,
    undefined,
  ]);

  await cli('resume', 'gpu', '--skip-soak');
  await gpu.settle();
  expect(await gpu.isUpdated()).toBe(true);
});

test('resume --skip-soak ends the soak of one target', async () => {
  const gpu = await poolWith(QUIET);
  await rollOut(gpu, 'reboot');
  expect(await said('resume', 'gpu', '--skip-soak')).toMatch(/^Pool gpu skips the soak.*2 nodes reboot now/);
  await gpu.settle();
  expect(await gpu.isUpdated()).toBe(true);
  await rollOut(gpu, 'both');
  expect(await gpu.sentTo('both')).toEqual(['gpu-2']);
});

test('what-if tells the canary of a change, and judges the annotations that are proposed', async () => {
  const gpu = await poolWith(QUIET);
  await gpu.settle();
  const whatIf = async (object) => {
    const { code, stdout, stderr } = await poolwarden(['what-if', '-'], { KUBECONFIG }, JSON.stringify(object));
    return `${code} ${oneLine(stdout + stderr)}`;
  };
  const source = (name, kernelArguments) =>
    machineConfig(name, [], { kernelArguments }, { labels: { [`${MCO}/role`]: 'gpu' } });
  const annotated = (annotations) => ({
    ...gpu.pool,
    status: undefined,
    metadata: { ...gpu.pool.metadata, annotations },
  });
  await admin.apply(source('00-gpu', []));
  const configuration = { source: [{ name: '00-gpu' }] };
  await admin.patch(gpu.pool, { spec: { configuration } });
  await gpu.operator.step();
  expect(await whatIf(source('50-smt', ['nosmt']))).toMatch(/Node gpu-2 goes first.* for 30 minutes/);
  expect(await whatIf(annotated({ 'poolwarden.dev/canary': 'soon' }))).toMatch(
    /^1 .*would hold its updates.*"soon", which cannot be read/,
  );
  expect(await whatIf(annotated({ 'poolwarden.dev/after': 'lab' }))).toMatch(/^1 .*pool lab, which does not exist/);
  await rollOut(gpu, 'reboot');
  // A change on top of one that soaks has a canary of its own.
  expect(await whatIf(source('50-smt', ['nosmt']))).toMatch(/Node gpu-2 goes first.* already pending for 2 nodes/);
});

test('cleanup starts no node of a soaking pool, and the command that it prints does', async () => {
  const gpu = await poolWith(QUIET);
  await rollOut(gpu, 'reboot');
  const { code, results } = await cli('cleanup', '-o', 'json');
  await gpu.operator.settle();
  expect([code, await gpu.sentTo('reboot')]).toEqual([1, ['gpu-2']]);

  const { message } = results.find(({ outcome }) => outcome === 'blocked');
  await createSite(sandbox, '').run(message.slice(message.indexOf('oc patch')));
  await waitFor('the pool to finish', async () => !(await gpu.operator.step()) && gpu.isUpdated());
  expect((await gpu.read()).metadata.annotations).toBeUndefined();
});

test('a pool without these annotations costs no request', async () => {
  const gpu = await poolWith({ annotations: {}, ...QUIET });
  await gpu.target('reboot');
  await fn.sweep();
  const requests = [];
  for (const SKIP_RULES of ['rte-config,numa-status', 'rte-config,numa-status,canary']) {
    const copy = await start({ SKIP_RULES });
    await copy.sweep();
    const audit = watchAudit(sandbox);
    await copy.notify(gpu.pool);
    await copy.sweep();
    await copy.child.stop();
    requests.push((await audit.requests()).map(({ verb, objectRef }) => `${verb} ${objectRef.resource}`).sort());
  }
  // However many pools there are, a sweep looks once for the baselines of those that are gone.
  expect(requests[0]).toEqual([...requests[1], 'list configmaps'].sort());
});

// This test changes the installation, so it is the last.
test('in observe mode, the rule says what it would hold, and holds nothing', async () => {
  await fn.child.stop();
  for (const object of sandbox.manifests) if (object.kind.startsWith('ValidatingAdmission')) await admin.remove(object);
  await sandbox.install('standalone-observe');
  await policiesInForce(admin);
  fn = await start();
  const token = await sandbox.retryToken();
  const verdict = async () =>
    JSON.parse((await fn.retry(token, {})).text).results.find(({ rule }) => rule === 'canary');
  const gpu = await poolWith(QUIET);
  const audit = watchAudit(sandbox);
  await admin.patch(gpu.pool, { spec: { configuration: { name: gpu.configs.reboot } } });
  expect(await verdict()).toMatchObject({ outcome: 'planned', message: expect.stringContaining('gpu-2 goes first') });
  await gpu.target('reboot', 'daemon-unready');
  for (let phase = 0; phase < 3; phase++) await gpu.operator.step();
  expect(await verdict()).toMatchObject({ outcome: 'planned', reason: 'PausedForTurn' });
  proxy.aheadMs += 20 * 60_000;
  expect((await verdict()).message).toMatch(
    /not ready on node gpu-2.* It would stop pool gpu, but has written nothing/,
  );
  expect(await said('pools', 'gpu')).toContain('a change can reach all of its nodes');
  await gpu.settle();
  expect([await gpu.isUpdated(), await audit.writes()]).toEqual([true, []]);
});
