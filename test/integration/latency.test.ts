import { beforeEach, expect, test } from 'vitest';
import { file, kubeletConfig, pool } from '../../sandbox/objects/machine-config.ts';
import { waitFor } from '../../sandbox/processes.ts';
import { generatedConfig, moves, nodeConfig, play } from '../../sandbox/stand-ins/latency-operators.ts';
import { frequencyIn } from '../../sandbox/stand-ins/reading.ts';
import { watchAudit } from '../support/audit.ts';
import { verdicts } from '../support/cli.ts';
import { useSandbox } from '../support/sandbox.ts';

const t = useSandbox({ overlays: ['numa'] });
const DEFAULT = 'Default';
const MEDIUM = 'MediumUpdateAverageReaction';
const LOW = 'LowUpdateSlowReaction';
const A = '99-worker-generated-kubelet';
const B = '99-worker-generated-kubelet-1';
const ONE_STEP = ['patch nodes/cluster', `patch machineconfigs/${A}`, `patch machineconfigs/${B}`];
const object = nodeConfig();
const profile = async () => (await t.admin.get(object)).spec.workerLatencyProfile;
const setProfile = (name) => t.admin.patch(object, { spec: { workerLatencyProfile: name } });
const aimAt = (name) => t.admin.annotate(object, { 'poolwarden.dev/target-latency-profile': name });
const running = async () => frequencyIn(t.admin, (await t.admin.get(pool('worker', ''))).status.configuration.name);
const settle = () => play(t.admin, ...Object.values(moves));

/** Sweeps in a new process each time, to prove that nothing depends on what a process remembers. */
async function sweep() {
  expect((await (await t.start('node-config')).sweep()).status).toBe(202);
  await t.sandbox.stopFunctions();
}

beforeEach(async () => {
  await t.admin.apply(
    pool('worker', 'rendered-worker-0'),
    kubeletConfig('a', 'worker', { maxPods: 300 }),
    kubeletConfig('b', 'worker', { podPidsLimit: 8192 }),
    nodeConfig(DEFAULT),
  );
  await settle();
});

test.each([
  [
    'workers',
    ['generate97', 'generate98', 'observeProfile', 'makeRevision', 'rollControlPlane', 'render', 'rebootWorkers'],
  ],
  [
    'control plane',
    ['generate97', 'generate98', 'observeProfile', 'render', 'rebootWorkers', 'makeRevision', 'rollControlPlane'],
  ],
])('Default to Low goes through Medium and waits for the %s, across restarts', async (_, order) => {
  const audit = watchAudit(t.sandbox);
  await aimAt(LOW);
  await sweep();
  for (const expected of [MEDIUM, LOW]) {
    for (const name of order) {
      expect(await profile(), `before ${name}`).toBe(expected);
      await play(t.admin, moves[name]);
      await sweep();
    }
  }
  expect([await profile(), await running(), await audit.writes()]).toEqual([LOW, '1m0s', [...ONE_STEP, ...ONE_STEP]]);
});

test('a target changed half-way turns round only after Medium has rolled out', async () => {
  const fn = await t.start('node-config');
  const seen = [];
  await aimAt(LOW);
  await fn.notify(object);
  await aimAt(DEFAULT);
  for (let round = 0; round < 5; round++) {
    await fn.sweep();
    seen.push(await profile());
    await settle();
  }
  expect([seen, await running()]).toEqual([[MEDIUM, MEDIUM, DEFAULT, DEFAULT, DEFAULT], '10s']);
});

test('against something that keeps restoring the spec, we step once, until the record is removed', async () => {
  const fn = await t.start('node-config');
  const audit = watchAudit(t.sandbox);
  await aimAt(LOW);
  for (let round = 0; round < 4; round++) {
    await fn.sweep();
    await setProfile(DEFAULT);
  }
  expect(verdicts(await t.retry(fn, { force: true }))).toEqual(['latency-profile cluster blocked StepUndone']);
  expect(await audit.writes()).toEqual(['patch nodes/cluster']);
  await t.admin.annotate(object, { 'poolwarden.dev/latency-step': null });
  expect(verdicts(await t.retry(fn))).toEqual(['latency-profile cluster changed ProfileStepped']);
});

test('after one event and with no sweep, a late 97 has the 99s repaired before the 98 comes', async () => {
  await t.admin.apply(nodeConfig(MEDIUM, { 'poolwarden.dev/allow-rollout': MEDIUM }));
  await play(t.admin, moves.observeProfile);
  const fn = await t.start('node-config');
  const audit = watchAudit(t.sandbox);
  expect([(await fn.notify(object)).status, await audit.writes()]).toEqual([202, []]);
  await play(t.admin, moves.generate97);
  await waitFor('the repair', async () => (await frequencyIn(t.admin, B)) === '20s');
  expect([await audit.writes(), await frequencyIn(t.admin, '98-worker-generated-kubelet')]).toEqual([
    ONE_STEP.slice(1),
    '10s',
  ]);
  expect(
    (await audit.requests()).filter(
      ({ verb, objectRef }) => objectRef.resource === 'machineconfigs' && ['list', 'watch'].includes(verb),
    ),
  ).toEqual([]);
});

test('a stored jump gets one Warning Event and no write, even with consent and force', async () => {
  await t.admin.apply(nodeConfig(LOW, { 'poolwarden.dev/allow-rollout': LOW }));
  const fn = await t.start('node-config');
  const audit = watchAudit(t.sandbox);
  await fn.notify(object);
  await t.retry(fn, { force: true });
  expect(await audit.writes()).toEqual([]);
  expect(await t.events()).toMatchObject([
    { type: 'Warning', reason: 'ActionProhibited', involvedObject: { apiVersion: 'config.openshift.io/v1' } },
  ]);
});

test("a wait for the 97 becomes blocked by the ledger's clock, and clears when it comes", async () => {
  await setProfile(MEDIUM);
  const fn = await t.start('node-config');
  expect(verdicts(await t.retry(fn))).toEqual(['latency-profile cluster waiting GeneratedConfigPending']);
  await t.ageLedger(15);
  for (let round = 0; round < 2; round++)
    expect(verdicts(await t.retry(fn))).toEqual(['latency-profile cluster blocked GeneratedConfigOverdue']);
  await settle();
  expect(verdicts(await t.retry(fn, { force: true }))).toEqual(['latency-profile cluster blocked NeedsConsent']);
  expect((await t.ledger())[0].clock).toBeUndefined();
});

test("the account can change that one file's source, and cannot give itself consent", async () => {
  const account = await t.as('poolwarden-node-config');
  const config = generatedConfig(A, {});
  const at = (op, path, value?) => () => account.patch(config, [{ op, path, value }]);
  await t.admin.patch(config, [{ op: 'add', path: '/spec/config/storage/files/0', value: file('/etc/other', 'x') }]);
  await at('replace', '/spec/config/storage/files/1/contents/source', 'data:text/plain,a')();
  for (const [index, attempt] of [
    at('replace', '/spec/config/storage/files/0/contents/source', 'data:text/plain,a'),
    at('replace', '/spec/config/storage/files/1/contents/source', 'https://example.com/a'),
    at('replace', '/spec/config/storage/files/1/mode', 511),
    at('add', '/spec/config/storage/files/-', file('/etc/cron.d/x', 'x')),
    at('add', '/spec/config/storage/links', []),
    at('add', '/spec/config/systemd', { units: [] }),
    at('add', '/spec/kernelArguments', ['x']),
    () => account.patch(config, { metadata: { labels: { 'machineconfiguration.openshift.io/role': 'master' } } }),
    () => account.annotate(object, { 'poolwarden.dev/allow-rollout': DEFAULT }),
    () => account.annotate(object, { 'poolwarden.dev/target-latency-profile': LOW }),
    () => account.patch(object, { spec: { workerLatencyProfile: MEDIUM } }),
    () => account.patch(object, { spec: { cgroupMode: 'v2' } }),
  ].entries()) {
    await expect(attempt(), `attempt ${index}`).rejects.toThrow(/denied request: Poolwarden may/);
  }
  await expect(account.annotate(generatedConfig('97-worker-generated-kubelet', {}), {})).rejects.toThrow(
    'cannot patch',
  );
});
