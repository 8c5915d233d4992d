import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { reportReady } from '../../sandbox/stand-ins/knative-controllers.ts';
import { service, useInstaller } from '../support/installer.ts';

// In each test, something changes between a read of the installer and its write.
const t = useInstaller();
const HOSTED = ['--cluster', 'hosted'];
const LEASE = {
  apiVersion: 'coordination.k8s.io/v1',
  kind: 'Lease',
  metadata: {
    name: 'poolwarden-install',
    namespace: 'default',
    labels: { 'app.kubernetes.io/part-of': 'poolwarden', 'app.kubernetes.io/managed-by': 'kustomize' },
  },
  spec: { leaseDurationSeconds: 1 },
};

/** The environment for a command whose first request that matches waits for `action`. */
function before(pattern, action) {
  let hasActed = false;
  return t.through(async ({ method, path }, forward) => {
    if (!hasActed && pattern.test(`${method} ${path}`)) {
      hasActed = true;
      await action();
    }
    return forward();
  });
}

test.each([
  ['install --enforce', ['install', '--no-wait', '--enforce'], true],
  ['uninstall', ['uninstall'], false],
])('%s waits for a change of mode that is under way', async (_, command, endsInstalled) => {
  await t.install(...HOSTED, '--enforce');
  const enforcing = await t.installed();
  let second;
  const env = await before(/^DELETE .*validatingadmissionpolicybindings/, () => {
    second = t.run(...command);
    // Without a lock, the second run would end within this time.
    return Promise.race([second, sleep(6000)]);
  });
  expect((await t.install('--observe', env)).code).toBe(0);
  expect(await second).toMatchObject({ code: 0, stderr: expect.stringContaining('so this one waits') });
  expect(await t.installed()).toEqual(endsInstalled ? enforcing : {});
});

test('the Lease of an interrupted run is taken over, and one without our labels is not', async () => {
  await t.admin.apply({ ...LEASE, metadata: { ...LEASE.metadata, labels: {} } });
  expect(await t.install(...HOSTED)).toMatchObject({ code: 2, stderr: expect.stringContaining('not its labels') });
  await t.admin.apply(LEASE);
  expect([(await t.install(...HOSTED)).code, await t.admin.get(LEASE)]).toEqual([0, undefined]);
});

test('a run that has lost its Lease writes no more, and leaves the new Lease alone', async () => {
  const env = await before(/^PATCH \/api\/v1\/namespaces\/poolwarden\?/, async () => {
    await t.admin.remove(LEASE);
    await t.admin.apply(LEASE);
  });
  expect(await t.install(...HOSTED, env)).toMatchObject({ code: 2, stderr: expect.stringContaining('has lost Lease') });
  expect(Object.keys(await t.installed())).toEqual(['Lease default/poolwarden-install']);
});

test.each([
  ['recovers while other objects are applied', /^PATCH .*\/serviceaccounts\//, []],
  ['recovers just as it would be deleted', /^DELETE .*\/services\/mcd-pod/, []],
  ['gets another image', /^never/, ['--image', 'example.com/poolwarden:2']],
])('a failed Service that %s is not deleted', { timeout: 60_000 }, async (_, pattern, flags) => {
  await t.install(...HOSTED);
  const conditions = ['Ready', 'ConfigurationsReady'].map((type) => ({ type, status: 'False' }));
  await t.admin.patch(service('mcd-pod'), { status: { observedGeneration: 1, conditions } }, 'status');
  const { uid } = (await t.admin.get(service('mcd-pod'))).metadata;
  const { code, stdout } = await t.install(...flags, await before(pattern, () => reportReady(t.admin)));
  expect([code, (await t.admin.get(service('mcd-pod'))).metadata.uid]).toEqual([0, uid]);
  expect(stdout).not.toContain('made anew');
});

test("a delete carries its UID, so a person's object that has taken the name stays", async () => {
  await t.install(...HOSTED);
  const theirs = {
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name: 'poolwarden-retry', namespace: 'poolwarden' },
  };
  const env = await before(/^DELETE .*\/serviceaccounts\/poolwarden-retry/, async () => {
    await t.admin.remove(theirs);
    await t.admin.apply(theirs);
  });
  expect((await t.cli(['uninstall'], env)).code).toBe(0);
  expect(Object.keys(await t.installed())).toEqual(['ServiceAccount poolwarden/poolwarden-retry']);
});
