import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { mcoAnnotations, namespace } from '../../sandbox/objects/machine-config.ts';
import { waitFor } from '../../sandbox/processes.ts';
import {
  daemonPod,
  EVICTED,
  hostedNode,
  RUNNING,
  UPGRADED,
  UPGRADING,
  UpgraderStandIn,
} from '../../sandbox/stand-ins/hypershift.ts';
import { isLedger, watchAudit } from '../support/audit.ts';
import { verdicts } from '../support/cli.ts';
import { codeBlocks } from '../support/manual.ts';
import { startProxy } from '../support/proxy.ts';
import { useSandbox } from '../support/sandbox.ts';
import { createSite } from '../support/site.ts';

const t = useSandbox({ overlays: ['hosted'] });
const node = hostedNode('a', UPGRADING);
const dead = daemonPod('a', EVICTED);
const RECOVERY = ['delete pods/machine-config-daemon-a', 'patch nodes/a'];
const ageTheNudge = () => t.admin.annotate(node, { 'poolwarden.dev/nudged-at': '2026-01-01T00:00:00Z' });

beforeEach(() => t.admin.apply(namespace('blue-upgrade'), node, dead));

async function behindProxy(intercept) {
  const proxy = Object.assign(await startProxy(t.sandbox), { intercept });
  onTestFinished(proxy.close);
  return t.start('mcd-pod', { server: proxy.url });
}

test('an event recovers the pod by UID, the Event says why it died, and a replay writes nothing at all', async () => {
  const fn = await t.start('mcd-pod');
  const audit = watchAudit(t.sandbox);
  const { metadata } = await t.admin.get(dead);
  expect(await fn.notify(dead)).toMatchObject({ status: 202, text: '' });
  expect(await audit.writes()).toEqual(RECOVERY);
  const [deletion, nudge] = await audit.landed();
  expect(deletion.requestObject.preconditions.uid).toBe(metadata.uid);
  expect(nudge.requestObject.metadata.resourceVersion).toMatch(/^\d+$/);
  expect(await t.events()).toMatchObject([
    {
      involvedObject: { kind: 'Node', name: 'a' },
      reason: 'PodDead',
      message: expect.stringMatching(/Failed.*Evicted.*137.*killed/),
    },
  ]);

  const replay = watchAudit(t.sandbox);
  await fn.notify(dead);
  await t.admin.apply(daemonPod('a', RUNNING));
  await fn.notify(dead);
  expect(await replay.attempts()).toEqual([]);
});

test('the same event 50 times at once, to two copies, is one recovery', async () => {
  const copies = await Promise.all([t.start('mcd-pod'), t.start('mcd-pod')]);
  const audit = watchAudit(t.sandbox);
  const answers = await Promise.all(Array.from({ length: 50 }, (_, n) => copies[n % 2].notify(dead)));
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([202]));
  expect((await audit.writes()).sort()).toEqual(RECOVERY);
  expect((await t.ledger())[0].reservations.map(({ followUp }) => followUp)).toEqual([false, true]);
});

test('a sweep finds a missing pod, also of a node with the longest name, and then writes only its own time', async () => {
  const name = `${'n'.repeat(63)}.`.repeat(3) + 'n'.repeat(61);
  await t.admin.apply(hostedNode(name, UPGRADING), hostedNode('done', UPGRADED), daemonPod('a', RUNNING));
  const fn = await t.start('mcd-pod');
  const audit = watchAudit(t.sandbox);
  expect((await fn.sweep()).status).toBe(202);
  expect(await audit.writes()).toEqual([`patch nodes/${name}`]);
  expect(await t.events()).toMatchObject([{ involvedObject: { name } }]);

  const again = watchAudit(t.sandbox);
  await fn.sweep();
  expect((await again.attempts()).map(({ objectRef }) => objectRef.name)).toEqual(['poolwarden-sweep-mcd-pod']);
  expect((await again.requests()).filter(({ objectRef }) => objectRef.resource === 'nodes')).toHaveLength(1);
});

test('a pod that keeps dying, and runs in between, spends the budget across restarts; force resets it', async () => {
  const audit = watchAudit(t.sandbox);
  let fn;
  for (let round = 0; round < 7; round++) {
    await t.sandbox.stopFunctions();
    fn = await t.start('mcd-pod');
    await t.admin.remove(dead);
    await t.admin.apply(daemonPod('a', RUNNING));
    await Promise.all([fn.notify(dead), ageTheNudge()]);
    await t.admin.apply(dead);
    await fn.notify(dead);
  }
  expect(await audit.writes()).toEqual(Array(5).fill(RECOVERY).flat());
  expect(verdicts(await t.retry(fn, { name: 'a' }))).toEqual(['upgrade-pod a blocked BudgetSpent']);
  expect(verdicts(await t.retry(fn, { name: 'a', force: true, dryRun: true }))).toEqual([
    'upgrade-pod a planned PodDead',
  ]);
  expect(verdicts((await t.cli(['plan', 'mcd-pod', '-o', 'json'])).results)).toEqual([
    'upgrade-pod a blocked BudgetSpent',
  ]);
  expect(verdicts(await t.retry(fn, { name: 'a', force: true }))).toEqual(['upgrade-pod a changed PodDead']);
});

test('a nudge alone counts as a recovery, and a new target config has a new budget', async () => {
  await t.admin.remove(dead);
  const fn = await t.start('mcd-pod');
  const outcomes = [];
  for (let round = 0; round < 7; round++) {
    await ageTheNudge();
    if (round === 6) await t.admin.annotate(node, mcoAnnotations({ desiredConfig: 'next' }));
    outcomes.push((await t.retry(fn, { name: 'a' }))[0].outcome);
  }
  expect(outcomes).toEqual([...Array(5).fill('changed'), 'blocked', 'changed']);
});

test('a pod replaced between our read and our delete survives, and costs no budget', async () => {
  const fn = await behindProxy(async ({ method }, forward) => {
    if (method === 'DELETE') await t.admin.remove(dead).then(() => t.admin.apply(daemonPod('a', RUNNING)));
    return forward();
  });
  expect(verdicts(await t.retry(fn, { name: 'a' }))).toEqual(['upgrade-pod a unchanged PodAlive']);
  expect((await t.ledger()).flatMap((entry) => entry.reservations)).toEqual([]);
});

test('a pod that a finalizer keeps is not followed by a nudge', async () => {
  await t.admin.patch(dead, { metadata: { finalizers: ['example.com/keep'] } });
  const fn = await t.start('mcd-pod');
  const audit = watchAudit(t.sandbox);
  await fn.notify(dead);
  expect(await audit.writes()).toEqual([RECOVERY[0]]);
});

test('endless conflicts end in a failure, and one failing key does not stop the others', async () => {
  await t.admin.apply(hostedNode('b', UPGRADING));
  const fn = await behindProxy(({ method }, forward) => (method === 'DELETE' ? { status: 409 } : forward()));
  expect(verdicts(await t.retry(fn))).toEqual([
    'upgrade-pod a failed KeepsChanging',
    'upgrade-pod b changed PodMissing',
  ]);
  expect((await fn.sweep()).status).toBe(503);
});

test('nothing is written while the ledger cannot take the reservation', async () => {
  const audit = watchAudit(t.sandbox);
  const fn = await behindProxy(({ method, path }, forward) =>
    method === 'POST' && path.endsWith('/configmaps') ? { status: 500 } : forward(),
  );
  expect((await fn.notify(dead)).status).toBe(503);
  expect(await audit.writes()).toEqual([]);
});

test('a blocked key gets one Event however often it is swept, and leaves the ledger with its node', async () => {
  await t.admin.annotate(node, mcoAnnotations({ state: 'Degraded', reason: 'no space left' }));
  const fn = await t.start('mcd-pod');
  for (let round = 0; round < 3; round++) await fn.sweep();
  expect(await t.events()).toMatchObject([
    { type: 'Warning', reason: 'PoolDegraded', message: expect.stringContaining('a (no space left)') },
  ]);
  await t.admin.remove(node);
  await fn.sweep();
  expect((await t.ledger()).map((entry) => entry.function)).toEqual(['mcd-pod']);
});

test('force overrides neither observe mode nor ignore', async () => {
  const audit = watchAudit(t.sandbox);
  const observer = await t.start('mcd-pod', { env: { MODE: 'observe' } });
  expect(verdicts(await t.retry(observer, { force: true }))).toEqual(['upgrade-pod a planned PodDead']);
  await t.admin.annotate(node, { 'poolwarden.dev/ignore': 'true' });
  expect(verdicts(await t.retry(await t.start('mcd-pod'), { force: true }))).toEqual([
    'upgrade-pod a unchanged Ignored',
  ]);
  expect((await audit.attempts()).filter((entry) => !isLedger(entry))).toEqual([]);
});

test('the policy lets the account do nothing else', async () => {
  const account = await t.as('poolwarden-mcd-pod');
  await t.admin.apply(daemonPod('live', RUNNING), { ...dead, metadata: { ...dead.metadata, name: 'other' } });
  for (const attempt of [
    () => account.remove(daemonPod('live')),
    () => account.remove({ ...dead, metadata: { ...dead.metadata, name: 'other' } }),
    () => account.patch(node, { spec: { unschedulable: true } }),
    () => account.patch(node, { metadata: { labels: { a: 'b' } } }),
    () => account.patch(node, { metadata: { finalizers: ['example.com/x'] } }),
    () => account.annotate(node, mcoAnnotations({ desiredConfig: 'other' })),
    () => account.annotate(node, { 'machineconfiguration.openshift.io/state': null }),
    () => account.annotate(node, { 'poolwarden.dev/ignore': 'false' }),
  ]) {
    await expect(attempt(), String(attempt)).rejects.toThrow(/denied request: Poolwarden may/);
  }
});

test('a nudge that is accepted but stripped, as by a webhook, is made five times and then blocked', async () => {
  await t.admin.remove(dead);
  const audit = watchAudit(t.sandbox);
  const fn = await behindProxy(({ method, path, body }, forward) =>
    forward(
      method === 'PATCH' && path.includes('/nodes/') ? body.replace(/"poolwarden.dev\/nudged-at":"[^"]*"/, '') : body,
    ),
  );
  expect([(await fn.notify(dead)).status, (await fn.notify(dead)).status]).toEqual([202, 202]);
  expect(await audit.writes()).toEqual(Array(5).fill('patch nodes/a'));
  expect(verdicts(await t.retry(fn, { name: 'a' }))).toEqual(['upgrade-pod a blocked BudgetSpent']);
});

test('after one event and with no sweep, a pod that died young is replaced', async () => {
  const upgrader = new UpgraderStandIn(t.admin);
  await t.admin.remove(dead);
  await t.admin.apply(daemonPod('a', { ...EVICTED, startTime: new Date(Date.now() - 22_000).toISOString() }));
  const fn = await t.start('mcd-pod');
  const audit = watchAudit(t.sandbox);
  expect([await upgrader.reconcile(), (await fn.notify(dead)).status, await audit.writes()]).toEqual([[], 202, []]);
  await waitFor('a new pod', async () => (await upgrader.reconcile()).length > 0);
  expect(await audit.writes()).toEqual(RECOVERY);
});

test('SIGTERM cancels a check that the function had scheduled', async () => {
  await t.admin.remove(dead);
  await t.admin.apply(daemonPod('a', { ...EVICTED, startTime: new Date().toISOString() }));
  const fn = await t.start('mcd-pod');
  const audit = watchAudit(t.sandbox);
  await fn.notify(dead);
  expect([await fn.child.stop('SIGTERM'), await audit.writes()]).toEqual([0, []]);
});

test("a pod whose namespace is gone can be deleted with the security page's cure, and only with that", async () => {
  const orphan = daemonPod('a', EVICTED, 'gone');
  const home = namespace('gone-upgrade');
  await t.admin.apply(home, orphan);
  // What a person does who takes the finalizer off a namespace that is stuck.
  await t.admin.remove(home);
  await t.admin.api.call('PUT', '/api/v1/namespaces/gone-upgrade/finalize', {
    body: { ...home, spec: { finalizers: [] } },
  });
  const dryRun = `${await t.admin.path(orphan)}?dryRun=All`;
  await waitFor('the refusal', () =>
    t.admin.api.call('DELETE', dryRun).then(
      () => false,
      (error) => /namespaces? .*not found/.test(error.message),
    ),
  );

  const [cure] = codeBlocks('docs/security.md', 'sh', 'A pod whose namespace is gone');
  await createSite(t.sandbox, '').run(`namespace=gone-upgrade pod=${orphan.metadata.name}\n${cure}`);
  expect(await t.admin.get(orphan)).toBeUndefined();
});

test.each([
  ['an event', (fn) => fn.notify(dead), 2],
  ['a sweep', (fn) => fn.sweep(), 6],
])('%s lists the nodes once, although it reads again after each write', async (_, wake, writes) => {
  await t.admin.apply(...['b', 'c'].flatMap((name) => [hostedNode(name, UPGRADING), daemonPod(name, EVICTED)]));
  const fn = await t.start('mcd-pod');
  const audit = watchAudit(t.sandbox);
  await wake(fn);
  const lists = (await audit.requests()).filter(
    ({ verb, objectRef }) => verb === 'list' && objectRef.resource === 'nodes',
  );
  expect([(await audit.writes()).length, lists.length]).toEqual([writes, 1]);
});
