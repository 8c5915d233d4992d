import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { nodeConfig } from '../../sandbox/stand-ins/latency-operators.ts';
import { watchAudit } from '../support/audit.ts';
import { verdicts } from '../support/cli.ts';
import { casesIn, readShared, sharedPath } from '../support/conformance.ts';
import { loadCase } from '../support/load-case.ts';
import { useSandbox } from '../support/sandbox.ts';

const t = useSandbox({ overlays: ['numa'] });
const read = (name, file) =>
  existsSync(sharedPath('cases/kubelet', name, file)) ? readShared('cases/kubelet', name, file) : [];

async function consent() {
  const { spec } = await t.admin.get(nodeConfig());
  await t.admin.annotate(nodeConfig(), { 'poolwarden.dev/allow-rollout': spec.workerLatencyProfile ?? 'Default' });
}

test("back-to-default becomes the operator's own regeneration, and only with consent", async () => {
  await loadCase(t.admin, read('back-to-default', 'given.yaml'));
  const fn = await t.start('node-config');
  const audit = watchAudit(t.sandbox);
  expect([verdicts(await t.retry(fn)), await audit.writes()]).toEqual([
    ['latency-profile cluster blocked NeedsConsent'],
    [],
  ]);

  await consent();
  await fn.notify(nodeConfig());
  expect(await audit.writes()).toEqual([
    'patch machineconfigs/99-worker-generated-kubelet',
    'patch machineconfigs/99-worker-generated-kubelet-1',
  ]);
  const essence = ({ metadata: { labels, annotations, ownerReferences }, spec }) => ({
    labels,
    annotations,
    spec,
    owners: ownerReferences?.map((owner) => ({ ...owner, uid: '' })),
  });
  for (const expected of read('back-to-default', 'expected.yaml'))
    expect(essence(await t.admin.get(expected))).toEqual(essence(expected));
});

test.each(casesIn('kubelet').filter((name) => name !== 'back-to-default'))('%s is settled', async (name) => {
  await loadCase(
    t.admin,
    ['given.yaml', 'expected-kubeletconfigs.yaml', 'expected.yaml'].flatMap((file) => read(name, file)),
  );
  await consent();
  expect(await t.retry(await t.start('node-config'))).toMatchObject([{ outcome: 'unchanged', writes: [] }]);
});
