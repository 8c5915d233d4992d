import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseDelivery } from '../../shared/http/cloud-event.ts';
import { watchAudit } from '../support/audit.ts';
import { readShared, sharedPath } from '../support/conformance.ts';
import { useSandbox } from '../support/sandbox.ts';

const t = useSandbox({ overlays: ['hosted'] });

test.each([
  ['evicted-pod-mid-upgrade', ['delete pods/machine-config-daemon-worker-0', 'patch nodes/worker-0']],
  ['finished-node-idle-pod', []],
])('the recorded case %s leads to the writes %j, and a replay to none', async (name, writes) => {
  const given = readShared('cases/in-place-upgrade', name, 'given.yaml');
  await t.admin.apply(...given);
  const fn = await t.start('mcd-pod');
  const audit = watchAudit(t.sandbox);
  const [pod, node] = ['Pod', 'Node'].map((kind) => given.find((object) => object.kind === kind));
  const { spec } = await t.admin.get(node);
  await fn.notify(pod);
  const replay = watchAudit(t.sandbox);
  await fn.notify(pod);
  expect(await replay.attempts()).toEqual([]);
  await fn.sweep();
  expect(await audit.writes()).toEqual(writes);
  expect(await t.admin.get(node)).toMatchObject({ metadata: node.metadata, spec });
});

test('every recorded delivery is understood, binary and structured', async () => {
  const fn = await t.start('mcd-pod');
  const audit = watchAudit(t.sandbox);
  const files = readdirSync(sharedPath('cases/events')).filter((file) => file.endsWith('.json'));
  expect(files.length).toBeGreaterThanOrEqual(12);
  for (const file of files) {
    const {
      headers: { host: _, 'content-length': __, ...headers },
      body,
    } = JSON.parse(readFileSync(sharedPath('cases/events', file), 'utf8'));
    const attributes = Object.entries(headers).flatMap(([name, value]) =>
      name.startsWith('ce-') ? [[name.slice(3), value]] : [],
    );
    const { name, namespace = '' } = body.metadata ?? body;
    for (const delivery of [
      { headers, body: JSON.stringify(body) },
      {
        headers: { 'content-type': 'application/cloudevents+json' },
        body: JSON.stringify({ ...Object.fromEntries(attributes), data: body }),
      },
    ]) {
      const object = { apiVersion: body.apiVersion, kind: body.kind, name, namespace };
      expect(
        parseDelivery((header) => delivery.headers[header], delivery.body),
        file,
      ).toEqual({ type: 'change', object });
      expect(await fn.post(delivery), file).toMatchObject({ status: 202, text: '' });
    }
  }
  expect(await audit.attempts()).toEqual([]);
});
