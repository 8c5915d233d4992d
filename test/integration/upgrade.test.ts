import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { policiesInForce } from '../../sandbox/install.ts';
import { packageRoot } from '../../sandbox/package-files.ts';
import { parseDocuments } from '../../shared/yaml.ts';
import { IMAGE, numaAccount, service, useInstaller } from '../support/installer.ts';
import { inSeconds, liveWindow } from '../support/live-window.ts';
import { codeBlocks } from '../support/manual.ts';
import { createSite, mixSite, overlaySite } from '../support/site.ts';
import { prefixed } from '../support/window.ts';

const t = useInstaller();
const HOSTED_NUMA = ['functions/mcd-pod', 'functions/kubelet-config', 'functions/numa-operator', 'components/alerts'];
const OLDER_API = ['pool-paused', 'os-build', 'os-build-older-api'].map((name) => `functions/${name}`);
const APPLY = 'oc apply -k my-poolwarden';

const SITE_FIELDS = [
  {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: {
      name: 'poolwarden',
      annotations: { 'openshift.io/node-selector': 'infra=true' },
      labels: { team: 'sre' },
    },
  },
  {
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name: 'poolwarden-mcd-pod', namespace: 'poolwarden' },
    imagePullSecrets: [{ name: 'registry' }],
  },
  {
    ...service('mcd-pod'),
    spec: {
      template: { spec: { imagePullSecrets: [{ name: 'registry' }], volumes: [{ name: 'scratch', emptyDir: {} }] } },
    },
  },
];
const MOUNTS = [{ name: 'scratch', mountPath: '/scratch' }];
const PATCHED_SITE = JSON.stringify({
  resources: ['../poolwarden/knative/overlays/hosted-observe'],
  patches: [
    ...SITE_FIELDS.map((patch) => ({ patch: JSON.stringify(patch) })),
    {
      target: { kind: 'Service' },
      patch: JSON.stringify([{ op: 'add', path: '/spec/template/spec/containers/0/volumeMounts', value: MOUNTS }]),
    },
  ],
});

async function expectUpgradeToKeepSiteFields() {
  // The second run would drop what the first had claimed.
  for (const flags of [['--enforce'], []]) expect(await t.install(...flags)).toMatchObject({ code: 0, stderr: '' });
  expect(await Promise.all(SITE_FIELDS.map((object) => t.admin.get(object)))).toMatchObject(SITE_FIELDS);
  const { metadata, spec } = await t.admin.get(service('mcd-pod'));
  expect(metadata.annotations['serving.knative.dev/creator']).toBe('admin');
  expect(spec.template.spec.containers).toMatchObject([{ image: IMAGE, volumeMounts: MOUNTS }]);
  expect(spec.template.spec.containers[0].env.map(({ name }) => name)).not.toContain('MODE');
}

describe.each(['0.2', '0.3'])('over release %s', (release) => {
  // The API server gives the tag `latest` a pull policy of its own, which an upgrade keeps.
  const images = [{ name: 'image-registry.openshift-image-registry.svc:5000/poolwarden/poolwarden', newTag: release }];
  function released(site) {
    const kustomization = JSON.stringify({ ...parseDocuments(site, 'site')[0], images });
    return createSite(t.sandbox, kustomization, join(packageRoot(), 'test/upgrade', release));
  }

  test.each([
    ['standalone-observe', overlaySite('standalone-observe'), APPLY, ['standalone'], false],
    ['numa', overlaySite('numa'), APPLY, ['standalone', '--enforce'], true],
    ['hosted with NUMA and alerts', mixSite(HOSTED_NUMA), APPLY, ['hosted', '--enforce', '--alerts'], true],
    [
      'a mix that was applied server-side',
      mixSite(OLDER_API),
      `${APPLY} --server-side`,
      ['standalone', '--enforce'],
      false,
    ],
  ])('install ends as a fresh install does, for %s', async (_, site, command, flags, hasNuma) => {
    if (hasNuma) await t.admin.apply(numaAccount());
    expect((await t.install('--cluster', ...flags)).code).toBe(0);
    const fresh = await t.installed();
    await t.wipe();

    await released(site).run(command);
    expect(await t.install()).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`replaces Poolwarden ${release}`),
    });
    expect(await t.installed()).toEqual(fresh);
  });

  test.each([APPLY, `${APPLY} --server-side`, 'oc create -k my-poolwarden'])(
    "install keeps the site's own fields after %s",
    async (command) => {
      await released(PATCHED_SITE).run(command);
      await expectUpgradeToKeepSiteFields();
    },
  );

  test('uninstall leaves nothing', async () => {
    await released(mixSite([...HOSTED_NUMA, ...OLDER_API, 'functions/node-config', 'components/rte-hold'])).run(APPLY);
    expect([(await t.run('uninstall')).code, await t.installed()]).toEqual([0, {}]);
  });

  test("the manual's steps by hand end as a fresh apply does", async () => {
    const current = createSite(t.sandbox, codeBlocks('docs/install.md', 'yaml', 'Another mix')[0]);
    await current.run(APPLY);
    const fresh = await t.installed();
    await t.wipe();
    await released(mixSite(HOSTED_NUMA)).run(APPLY);
    await current.run(codeBlocks('docs/install.md', 'sh', 'Upgrade by hand').join(''));
    expect(await t.installed()).toEqual(fresh);
  });
});

test("install finishes an upgrade in which release 0.3 had claimed all of a Service's fields", async () => {
  await createSite(t.sandbox, PATCHED_SITE, join(packageRoot(), 'test/upgrade/0.3')).run(APPLY);
  const { metadata } = await t.admin.get(service('mcd-pod'));
  const managedFields = [{ ...metadata.managedFields[0], manager: 'poolwarden-install', operation: 'Apply' }];
  await t.admin.patch(service('mcd-pod'), { metadata: { managedFields } });
  await expect(t.admin.annotate(service('mcd-pod'), null)).rejects.toThrow('immutable');
  await expectUpgradeToKeepSiteFields();
});

test('the pools that release 0.3 holds, by its pause or by its guard alone, are held through the upgrade', async () => {
  await createSite(t.sandbox, overlaySite('standalone'), join(packageRoot(), 'test/upgrade/0.3')).run(APPLY);
  await policiesInForce(t.admin);
  const pools = [await liveWindow(t.sandbox, 'paused', 1), await liveWindow(t.sandbox, 'guarded', 1)];
  const ofEach = (work) => Promise.all(pools.map(work));
  await ofEach(async (each) => {
    await each.annotate({ window: 'manual', 'starts-until': '1970-01-01T00:00:00Z' });
    await each.guardIs('closed');
    await each.target('reboot');
  });
  // The write by which that release pauses a pool, under its account and its policies.
  const hold = JSON.stringify({ target: pools[0].configs.reboot, release: '4.20.1' });
  const { api } = await t.as('poolwarden-pool-paused');
  await api.call('PATCH', `${await t.admin.path(pools[0].pool)}?fieldManager=poolwarden`, {
    body: { metadata: { annotations: prefixed({ hold }) }, spec: { paused: true } },
    contentType: 'application/merge-patch+json',
  });
  expect((await t.run('stop', 'guarded', '-o', 'json')).json.guarded).toBe(false);
  await pools[1].annotate({ stopped: null, hold: null });
  await pools[1].setPaused(false);

  let isDone = false;
  const running = t.install().finally(() => {
    isDone = true;
  });
  while (!isDone) await ofEach((each) => each.operator.settle());
  expect(await running).toMatchObject({ code: 0, stderr: '' });
  await policiesInForce(t.admin);
  await ofEach((each) => each.operator.settle());
  const fn = await t.start('pool-paused');
  await fn.sweep();
  const states = () => ofEach(async (each) => [await each.isPaused(), await each.sentTo('reboot')]);
  expect(await states()).toEqual(Array(2).fill([true, 0]));

  await ofEach((each) => each.annotate({ 'open-until': inSeconds(600) }));
  await fn.sweep();
  await ofEach((each) => each.guardIs('open').then(() => each.operator.settle()));
  expect(await states()).toEqual(Array(2).fill([false, 1]));
});

test.each(['install', 'oc apply'])("no condition of release 0.3's guard turns stops off after %s", async (way) => {
  const released = createSite(t.sandbox, overlaySite('standalone'), join(packageRoot(), 'test/upgrade/0.3'));
  await released.run(`${APPLY} --server-side --field-manager another-tool`);
  if (way === 'install') expect((await t.install()).code).toBe(0);
  else await createSite(t.sandbox, overlaySite('standalone')).run(APPLY);
  await policiesInForce(t.admin);
  const shop = await liveWindow(t.sandbox, 'shop', 1);
  await shop.annotate({ stopped: 'INC42', ignore: 'true' });
  await shop.guardIs('closed');
  expect(await shop.isPaused()).toBeFalsy();
});

test('an installation without labels is neither upgraded nor uninstalled, and the error says what to do', async () => {
  await createSite(t.sandbox, overlaySite('hosted'), join(packageRoot(), 'test/upgrade/0.1')).run(APPLY);
  const before = await t.installed();
  const refused = { code: 2, stderr: expect.stringMatching(/but not its labels: .*poolwarden.*docs\/install\.md/) };
  expect([await t.install(), await t.run('uninstall')]).toMatchObject([refused, refused]);
  expect(await t.installed()).toEqual(before);
});

test('what Knative has made with the labels of a function is not deleted', async () => {
  await t.install('--cluster', 'hosted');
  const { labels } = (await t.installed())['Service poolwarden/mcd-pod'];
  const address = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: {
      name: 'mcd-pod',
      namespace: 'poolwarden',
      labels: { ...labels, 'app.kubernetes.io/version': '0.1.9', 'serving.knative.dev/route': 'mcd-pod' },
    },
    spec: { type: 'ExternalName', externalName: 'gateway.invalid' },
  };
  await t.admin.apply(address);
  expect((await t.install()).code).toBe(0);
  await createSite(t.sandbox, overlaySite('hosted')).run(
    codeBlocks('docs/install.md', 'sh', 'Upgrade by hand').join(''),
  );
  expect(await t.admin.get(address)).toBeDefined();
});
