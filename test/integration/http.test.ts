import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { namespace } from '../../sandbox/objects/machine-config.ts';
import { waitFor } from '../../sandbox/processes.ts';
import { changeEvent } from '../../sandbox/running-function.ts';
import { daemonPod, EVICTED, hostedNode, UPGRADING } from '../../sandbox/stand-ins/hypershift.ts';
import { watchAudit } from '../support/audit.ts';
import { verdicts } from '../support/cli.ts';
import { startProxy } from '../support/proxy.ts';
import { memoryOf } from '../support/resident-memory.ts';
import { useSandbox } from '../support/sandbox.ts';
import { headOfPost, stalledRequest } from '../support/stalled-request.ts';

const t = useSandbox({ overlays: ['hosted'] });
const dead = daemonPod('a', EVICTED);
const event = changeEvent(dead);
const named = (name, namespace = 'blue-upgrade') => changeEvent({ ...dead, metadata: { name, namespace } });
const structured = (fields) => ({
  headers: { 'content-type': 'application/cloudevents+json; charset=utf-8' },
  body: JSON.stringify({
    specversion: '1.0',
    id: '1',
    source: 's',
    type: 'dev.knative.apiserver.resource.update',
    ...fields,
  }),
});

beforeEach(() => t.admin.apply(namespace('blue-upgrade'), hostedNode('a', UPGRADING), dead));

/** A function whose calls to the API server wait until they are let through. */
async function stalled() {
  const proxy = await startProxy(t.sandbox);
  onTestFinished(proxy.close);
  const gate = { waiting: 0 };
  const opened = new Promise((resolve) => Object.assign(gate, { open: resolve }));
  proxy.intercept = (_, forward) => ++gate.waiting && opened.then(forward);
  return { gate, fn: await t.start('mcd-pod', { server: proxy.url }) };
}

test('bad events are refused with the cause, and without asking the API server', async () => {
  const fn = await t.start('mcd-pod');
  const audit = watchAudit(t.sandbox);
  for (const [delivery, status, cause] of [
    [{ headers: {}, body: '{}' }, 400, 'not a CloudEvent'],
    [{ ...event, headers: { ...event.headers, 'ce-specversion': '0.3' } }, 400, 'must be 1.0'],
    [{ ...event, body: '{"kind":' }, 400, 'not valid JSON'],
    [{ ...structured({}), body: '{' }, 400, 'not valid JSON'],
    [structured({}), 400, 'apiVersion, kind and name'],
    [{ ...event, body: 'x'.repeat(5 * 1024 * 1024) }, 413, '4 MiB'],
    [named('../../secrets'), 400, 'not the name'],
    [named(dead.metadata.name, '../kube-system'), 400, 'not the name'],
    [structured({ apiversion: 'v1', kind: 'Pod', name: '"\u0001é'.repeat(900) }), 400, 'not the name'],
  ]) {
    const answer = await fn.post(delivery);
    expect([answer.status, JSON.parse(answer.text).message]).toEqual([status, expect.stringContaining(cause)]);
    expect(Buffer.byteLength(answer.text)).toBeLessThan(768);
  }
  expect(await audit.requests()).toEqual([]);
});

test('an endless chunked body is refused at the limit', async () => {
  const fn = await t.start('mcd-pod');
  const upload = request(fn.url, { method: 'POST', headers: event.headers }).on('error', () => {});
  upload.write(Buffer.alloc(5 * 1024 * 1024));
  expect((await new Promise((resolve) => upload.on('response', resolve))).statusCode).toBe(413);
  upload.destroy();
});

test('130 unfinished bodies of 4 MiB stay under 256 MiB, and keep out neither a real event nor SIGTERM', async () => {
  const fn = await t.start('mcd-pod');
  const almostWhole = Buffer.alloc(4 * 1024 * 1024 - 1);
  const port = Number(new URL(fn.url).port);
  const stalled = Array.from({ length: 130 }, () =>
    stalledRequest(port, headOfPost(almostWhole.length + 1), almostWhole),
  );
  const duringFlood = await fn.post(event);
  await Promise.all(stalled.map(({ sent }) => sent));
  expect([duringFlood.status, (await fn.post(event)).status, await t.admin.get(dead)]).toEqual([202, 202, undefined]);
  if (process.platform === 'linux') expect(memoryOf(fn, 'VmHWM')).toBeLessThan(256);
  expect(await fn.child.stop('SIGTERM')).toBe(0);
});

test('unknown names, kinds and types are accepted, and leave no trace', async () => {
  const fn = await t.start('mcd-pod');
  const audit = watchAudit(t.sandbox);
  const role = changeEvent({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'Role',
    metadata: { name: 'system:x' },
  });
  for (const delivery of [named('machine-config-daemon-nobody'), role, structured({ type: 'com.example.other' })]) {
    expect(await fn.post(delivery)).toMatchObject({ status: 202, text: '' });
  }
  expect(await audit.attempts()).toEqual([]);
  const metrics = await (await fetch(`${fn.url}/metrics`)).text();
  expect(metrics).toContain('poolwarden_runs_total{rule="upgrade-pod",outcome="unchanged",reason="NotFound"} 1');
  expect(metrics).not.toContain('nobody');
});

test("a structured event's payload names the object, and is not believed otherwise", async () => {
  const fn = await t.start('mcd-pod');
  expect((await fn.post(structured({ data: { ...dead, status: { phase: 'Running' } } }))).status).toBe(202);
  expect(await t.admin.get(dead)).toBeUndefined();
  expect(await (await fetch(`${fn.url}/metrics`)).text()).toContain(
    'poolwarden_writes_total{rule="upgrade-pod",verb="delete",kind="Pod"} 1',
  );
});

test('/retry wants a token for our audience, from an account that may invoke this function', async () => {
  const fn = await t.start('mcd-pod');
  const audit = watchAudit(t.sandbox);
  const token = await t.sandbox.retryToken();
  const statusWith = async (bearer, body) => (await fn.retry(bearer, body)).status;
  expect(await fn.post({ headers: {} }, '/retry')).toMatchObject({
    status: 401,
    headers: { 'www-authenticate': 'Bearer' },
  });
  expect(await statusWith('nonsense')).toBe(401);
  expect(await statusWith(t.sandbox.controlPlane.adminToken)).toBe(401);
  expect(await statusWith(await t.admin.mintToken('poolwarden', 'poolwarden-retry'))).toBe(401);
  expect(await statusWith(await t.admin.mintToken('poolwarden', 'poolwarden-mcd-pod', ['poolwarden']))).toBe(403);
  for (const body of [
    { name: '../../secrets' },
    { name: 'node/a' },
    { name: '' },
    { dryrun: true },
    { force: 'yes' },
    [],
  ])
    expect(await statusWith(token, body)).toBe(400);

  expect(await t.retry(fn, { name: 'a', dryRun: true })).toMatchObject([
    {
      outcome: 'planned',
      writes: [
        { verb: 'delete', apiVersion: 'v1', kind: 'Pod', namespace: 'blue-upgrade', name: dead.metadata.name },
        { verb: 'patch', kind: 'Node', name: 'a' },
      ],
    },
  ]);
  expect(await audit.attempts()).toEqual([]);
  expect(verdicts(await t.retry(fn))).toEqual(['upgrade-pod a changed PodDead']);
});

test('SIGTERM lets the request under way finish', async () => {
  const { fn, gate } = await stalled();
  const answer = fn.post(event);
  await waitFor('the first read', () => gate.waiting > 0);
  const exit = fn.child.stop('SIGTERM');
  await waitFor('the drain', () => fn.child.tail.includes('draining'));
  gate.open();
  expect([(await answer).status, await exit, await t.admin.get(dead)]).toEqual([202, 0, undefined]);
});

test('past 256 objects at once, further events get 429', async () => {
  const { fn, gate } = await stalled();
  const answers = Array.from({ length: 257 }, (_, n) => fn.post(named(`machine-config-daemon-x${n}`)));
  expect((await Promise.race(answers)).status).toBe(429);
  gate.open();
  expect((await Promise.all(answers)).filter(({ status }) => status === 202)).toHaveLength(256);
});

test('with the API server down an event gets 503, and the same process works when it is back', async () => {
  const fn = await t.start('mcd-pod');
  const token = await t.sandbox.retryToken();
  await fn.post(named('machine-config-daemon-nobody'));
  await t.sandbox.controlPlane.stopApiServer();
  const answers = [
    await fn.post(event),
    await fn.sweep(),
    await fn.retry(token),
    await fetch(`${fn.url}/health/liveness`),
    await fetch(`${fn.url}/health/readiness`),
  ];
  await t.sandbox.controlPlane.startApiServer();
  expect(answers.map(({ status }) => status)).toEqual([503, 503, 503, 200, 200]);
  expect((await fn.post(event)).status).toBe(202);
  expect(await t.admin.get(dead)).toBeUndefined();
});

test('a rotated CA is picked up by the first event after it, from a file or from inside the kubeconfig', async () => {
  const { controlPlane } = t.sandbox;
  const inline = await t.sandbox.kubeconfigOf('poolwarden-mcd-pod');
  function embedCa() {
    const config = JSON.parse(readFileSync(inline, 'utf8'));
    const data = readFileSync(controlPlane.caFile, 'base64');
    config.clusters[0].cluster = { server: controlPlane.url, 'certificate-authority-data': data };
    writeFileSync(inline, JSON.stringify(config));
    return data;
  }
  const oldCa = embedCa();
  const functions = [await t.start('mcd-pod'), await t.start('mcd-pod', { env: { KUBECONFIG: inline } })];
  for (const fn of functions) expect((await fn.post(named('machine-config-daemon-nobody'))).status).toBe(202);

  await controlPlane.rotateCa();
  expect(embedCa()).not.toBe(oldCa);
  for (const fn of functions) expect(await fn.post(event)).toMatchObject({ status: 202, text: '' });
  expect(await t.admin.get(dead)).toBeUndefined();
});
