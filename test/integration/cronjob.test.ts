import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { policiesInForce } from '../../sandbox/install.ts';
import { packageRoot } from '../../sandbox/package-files.ts';
import { daemonPod, EVICTED, hostedNode, UPGRADING, upgradeNamespace } from '../../sandbox/stand-ins/hypershift.ts';
import { watchAudit } from '../support/audit.ts';
import { poolwarden } from '../support/cli.ts';
import { codeBlocks } from '../support/manual.ts';
import { useSandbox } from '../support/sandbox.ts';
import { createSite } from '../support/site.ts';

const t = useSandbox();

test("the manual's CronJob replaces a dead pod with the recipe's account, which may delete no other pod", async () => {
  const [inHosted, inOther] = codeBlocks('docs/rules/upgrade-pod.md', 'sh', 'From outside the cluster');
  const [apply, ...makeKubeconfig] = inHosted.split('\n');
  const site = createSite(t.sandbox, '');
  symlinkSync(join(packageRoot(), 'knative'), join(site.folder, 'knative'));
  await site.run(apply);
  // This stands in for Kubernetes' token controller.
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'poolwarden-mcd-pod-token', namespace: 'poolwarden' },
  };
  await t.admin.patch(secret, { stringData: { token: await t.admin.mintToken('poolwarden', 'poolwarden-mcd-pod') } });
  // The one API server plays both clusters.
  await site.run(makeKubeconfig.join('\n') + inOther);
  await policiesInForce(t.admin);

  const { data } = await t.admin.get({ ...secret, metadata: { name: 'poolwarden-hosted', namespace: 'default' } });
  const mounted = join(site.folder, 'mounted');
  writeFileSync(mounted, Buffer.from(data.kubeconfig, 'base64'));
  expect(readFileSync(mounted, 'utf8')).not.toContain(t.sandbox.controlPlane.adminToken);
  const [job] = await t.admin.list({ apiVersion: 'batch/v1', kind: 'CronJob' });
  const [{ args, image }] = job.spec.jobTemplate.spec.template.spec.containers;
  expect(image).toMatch(/^registry.example.com/);

  await t.admin.apply(
    upgradeNamespace(),
    hostedNode('blue-0', UPGRADING),
    daemonPod('blue-0', EVICTED),
    daemonPod('blue-1'),
  );
  const audit = watchAudit(t.sandbox);
  const run = await poolwarden(args.map((word) => word.replace('/hosted/kubeconfig', mounted)));
  expect([run.code, run.stderr]).toEqual([0, '']);
  expect(await audit.writes()).toEqual(['delete pods/machine-config-daemon-blue-0', 'patch nodes/blue-0']);
  expect([(await t.ledger()).length, (await t.events()).map(({ reason }) => reason)]).toEqual([
    1,
    expect.arrayContaining(['PodDead']),
  ]);
  await expect(
    site.run('oc --kubeconfig mounted -n blue-upgrade delete pod machine-config-daemon-blue-1'),
  ).rejects.toThrow('only a pod that has ended');
});
