// Who the real API server takes us for.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Api } from '../../shared/cluster/api.ts';
import { findCredentials } from '../../shared/cluster/credentials.ts';
import { ca, hasIpv6, kubeconfig, relay, standInServer, tunnelProxy } from '../support/connecting.ts';
import { testFiles } from '../support/files.ts';
import { listening } from '../support/loopback.ts';
import { useSandbox } from '../support/sandbox.ts';

const t = useSandbox({ overlays: ['numa'] });

async function whoAmI(credentials) {
  const review = await new Api(credentials).call('POST', '/apis/authentication.k8s.io/v1/selfsubjectreviews', {
    body: {},
  });
  return review.status.userInfo;
}

function kubeconfigWith(user) {
  const { url, caFile, adminToken } = t.sandbox.controlPlane;
  return testFiles()(
    'config',
    kubeconfig({ server: url, 'certificate-authority': caFile }, { token: adminToken, ...user }),
  );
}

test("the kubeconfig's as fields are sent, and each flag replaces its own", async () => {
  const extra = { 'lab.test/reason': ['a, b', 'ü'] };
  const file = kubeconfigWith({ as: 'jörg 李', 'as-uid': '7', 'as-groups': ['sre', 'a,b'], 'as-user-extra': extra });
  const written = { username: 'jörg 李', uid: '7', groups: ['sre', 'a,b', 'system:authenticated'], extra };
  const as = (flags) => whoAmI(findCredentials({ kubeconfig: file, ...flags }, {}));
  expect(await as({})).toEqual(written);
  expect(await as({ as: 'other' })).toEqual({ ...written, username: 'other' });
  expect(await as({ asGroup: ['dev'], asUid: '8' })).toEqual({
    ...written,
    uid: '8',
    groups: ['dev', 'system:authenticated'],
  });
});

test.each([
  'pools',
  'pools --all-contexts',
  'what-if --delete MachineConfig/a',
  'plan',
  'run',
  'status',
  'cleanup --dry-run',
])('%s acts as the user of --as', async (command) => {
  const { code, stdout, stderr } = await t.cli([...command.split(' '), '--as', 'nobody']);
  expect([code, (stdout + stderr).replace(/\s+/g, ' ')]).toEqual([
    2,
    expect.stringMatching(/User "nobody" cannot|You do not have permission to read/),
  ]);
});

test('--as-group may be repeated, and gives its rights', async () => {
  const groups = ['--as-group', 'system:masters', '--as-group', 'sre'];
  expect((await t.cli(['--as', 'nobody', ...groups, '--as-uid', '7', 'plan'])).code).toBe(0);
});

test("retry mints its token as the user of --as, and calls an https URL by the proxy and the system's CAs", async () => {
  const { address, targets } = await tunnelProxy((await standInServer({ hosts: ['route.lab.test'] })).port);
  const retry = async (env, ...flags) =>
    (
      await t.cli(['retry', 'pool-paused', '--url', 'https://route.lab.test', ...flags], {
        HTTPS_PROXY: address,
        ...env,
      })
    ).stderr;
  expect([await retry({}, '--as', 'nobody'), targets]).toEqual([
    expect.stringContaining('no permission to create a token'),
    [],
  ]);
  expect(await retry({})).toContain('Cannot reach https://route.lab.test: its certificate is not signed');
  expect(await retry({ SSL_CERT_FILE: testFiles()('ca', ca.cert) })).toContain('answered 200, but not as pool-paused');
});

test('a wrong use of --as, and a login that is gone, are named', async () => {
  const KUBECONFIG = await t.sandbox.kubeconfigOf('poolwarden-retry');
  for (const [running, words] of [
    [t.cli(['pools', '--as', '']), 'It must not be empty'],
    [t.cli(['pools', '--as', 'a\nb']), 'Remove its control character'],
    [t.cli(['serve', 'pool-paused', '--as-group', 'sre']), 'only together with a user'],
    [t.cli(['pools', '--as', 'admin'], { KUBECONFIG }), 'Use an account that may impersonate'],
    [t.cli(['what-if', '--delete', 'MachineConfig/a', '--as', 'admin'], { KUBECONFIG }), 'may impersonate'],
    [t.cli(['pools'], { KUBECONFIG: kubeconfigWith({ token: undefined }) }), 'You are not logged in'],
  ]) {
    expect(await running).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
  }
});

// The sandbox's certificate has the name kubernetes.default.svc, and not the address ::1.
test.runIf(hasIpv6)(
  'a pod reaches an IPv6 address by the name kubernetes.default.svc, and never by a proxy',
  async () => {
    const { url, caFile } = t.sandbox.controlPlane;
    const write = testFiles();
    const proxy = await tunnelProxy(0, { status: 403 });
    const mounted = 'var/run/secrets/kubernetes.io/serviceaccount';
    write(`${mounted}/ca.crt`, readFileSync(caFile, 'utf8'));
    write(`${mounted}/token`, await t.admin.mintToken('poolwarden', 'poolwarden-retry'));
    const root = dirname(write('empty', ''));
    const { port } = await listening(
      createServer((socket) => relay(socket, new URL(url).port)),
      '::1',
    );
    onTestFinished(() => vi.unstubAllEnvs());
    const inPod = (host) => {
      const env = { HOME: root, KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: `${port}` };
      for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
      return findCredentials({}, { ...env, HTTPS_PROXY: proxy.address }, root);
    };
    expect((await whoAmI(inPod('::1'))).username).toBe('system:serviceaccount:poolwarden:poolwarden-retry');
    // Loopback is never proxied in any case. This address is only chosen, and not called.
    expect(inPod('172.30.0.1').proxy).toBeUndefined();
  },
);
