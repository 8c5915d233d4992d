// The built command, against stand-ins for servers and proxies that misbehave. No name is ever resolved: the proxies
// connect every name to a loopback port.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { createServer } from 'node:net';
import { dirname } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { launcher } from '../../sandbox/package-files.ts';
import { certificate } from '../support/certificates.ts';
import { poolwarden } from '../support/cli.ts';
import { ca, hasIpv6, kubeconfig, socksProxy, standInServer, tunnelProxy, withCa } from '../support/connecting.ts';
import { testFiles } from '../support/files.ts';
import { listening } from '../support/loopback.ts';

/** What `pools` says once it has reached a stand-in. */
const REACHED = 'This cluster has no MachineConfigPool';
const NAMED = 'https://api.lab.test:6443';

async function pools(config, env = {}) {
  const { code, stderr } = await poolwarden(['pools'], { KUBECONFIG: testFiles()('config', config), ...env });
  expect(code).toBe(2);
  return stderr;
}

describe('proxies', () => {
  const throughProxy = (env, server = NAMED) => pools(kubeconfig({ server, ...withCa }), env);
  const namedServer = () => standInServer({ hosts: ['api.lab.test', '192.0.2.7'] });

  test('HTTPS_PROXY is used with its login, which the server does not see', async () => {
    const { port, seen } = await namedServer();
    const { address, targets } = await tunnelProxy(port, { login: 'me:p@ss/1' });
    expect(await throughProxy({ https_proxy: `me:p%40ss%2F1@${address}` })).toContain(REACHED);
    expect([targets, seen[0]['proxy-authorization']]).toEqual([['api.lab.test:6443'], undefined]);
  });

  test("a proxy may speak TLS, and is checked against the system's CAs", async () => {
    const proxyCa = certificate('proxy CA');
    const tls = certificate('127.0.0.1', { issuer: proxyCa });
    const HTTPS_PROXY = `https://${(await tunnelProxy((await namedServer()).port, { tls })).address}`;
    expect(await throughProxy({ HTTPS_PROXY })).toContain(`${HTTPS_PROXY} (from HTTPS_PROXY) has a certificate that`);
    expect(await throughProxy({ HTTPS_PROXY, SSL_CERT_FILE: testFiles()('ca', proxyCa.cert) })).toContain(REACHED);
  });

  test("a SOCKS proxy resolves the name, and the server's certificate is still checked", async () => {
    const { address, targets } = await socksProxy((await namedServer()).port);
    const env = { HTTPS_PROXY: `socks5://${address}` };
    expect([await throughProxy(env), targets]).toEqual([expect.stringContaining(REACHED), ['api.lab.test']]);
    expect(await throughProxy(env, 'https://192.0.2.7')).toContain(REACHED);
    expect(await throughProxy(env, 'https://192.0.2.8')).toContain('and not for 192.0.2.8');
  });

  test.runIf(hasIpv6)('the proxy and the server may have IPv6 addresses', async () => {
    const { address, targets } = await tunnelProxy((await standInServer({ hosts: ['::1'] })).port, { host: '::1' });
    const cluster = { server: 'https://[::1]:6443', 'proxy-url': `http://${address}`, ...withCa };
    expect([await pools(kubeconfig(cluster)), targets]).toEqual([expect.stringContaining(REACHED), ['[::1]:6443']]);
  });

  test('HTTP_PROXY is sent whole URLs, and its refusal is named', async () => {
    const urls = [];
    const proxy = createHttpServer(({ url, headers }, response) => {
      urls.push(url);
      response.writeHead(headers['proxy-authorization'] ? 200 : 407).end('{"kind":"List","metadata":{},"items":[]}');
    });
    const address = (await listening(proxy)).address;
    const server = 'http://api.lab.test:8001';
    expect(await throughProxy({ HTTP_PROXY: `me:pw@${address}` }, server)).toContain(REACHED);
    expect(urls[0]).toContain(`${server}/apis/`);
    expect(await throughProxy({ HTTP_PROXY: address }, server)).toContain('(from HTTP_PROXY) wants a user name');
  });

  async function stopped() {
    const server = createServer();
    return listening(server).finally(() => server.close());
  }
  test.each([
    ['http', 'does not accept the user name and password (it answered 407)', () => tunnelProxy(0, { login: 'a:b' })],
    ['http', 'did not connect to the server (it answered 403)', () => tunnelProxy(0, { status: 403 })],
    ['http', 'failed (connect ECONNREFUSED', stopped],
    ['socks5h', 'failed (connect ECONNREFUSED', stopped],
    ['http', 'failed (no answer within 8 s)', () => listening(createServer())],
  ])('the %s proxy is named, without its password, when it %s', async (scheme, words, start) => {
    const { address } = await start();
    const said = await throughProxy({ HTTPS_PROXY: `${scheme}://me:hunter2@${address}` });
    expect(said).toContain(`the proxy ${scheme}://${address} (from HTTPS_PROXY) ${words}`);
    expect(said).not.toContain('hunter2');
  });
});

describe('certificates', () => {
  test.each(['SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS'])(
    'a CA in %s is trusted, unless the kubeconfig names one',
    async (variable) => {
      const { url: server } = await standInServer();
      const file = testFiles()('cas/lab.pem', ca.cert);
      const env = { [variable]: variable === 'SSL_CERT_DIR' ? `/nonexistent:${dirname(file)}` : file };
      expect(await pools(kubeconfig({ server }), env)).toContain(REACHED);
      const other = { server, 'certificate-authority-data': btoa(certificate('other CA').cert) };
      expect(await pools(kubeconfig(other), env)).toContain("the kubeconfig has the cluster's present CA");
    },
  );

  test.each([
    ['not signed by a trusted CA', {}, {}],
    ['has expired', { days: [-2, -1] }, withCa],
    ['is not valid yet', { days: [1, 2] }, withCa],
    ['is for api.lab.test, and not for 127.0.0.1', { hosts: ['api.lab.test'] }, withCa],
    ['is for 127.0.0.1, and not for api.lab.test', {}, { ...withCa, 'tls-server-name': 'api.lab.test' }],
    ['holds no PEM certificate', {}, { 'certificate-authority-data': btoa('text') }],
  ])('"%s" is said, and no token is sent', async (words, offered, cluster) => {
    const { url, seen } = await standInServer(offered);
    expect([await pools(kubeconfig({ server: url, ...cluster })), seen]).toEqual([expect.stringContaining(words), []]);
  });

  test.each([{ 'insecure-skip-tls-verify': true }, { ...withCa, 'tls-server-name': 'api.lab.test' }])(
    'insecure-skip-tls-verify or tls-server-name lets a certificate for another name pass (case %#)',
    async (cluster) => {
      const { url } = await standInServer({ hosts: ['api.lab.test'] });
      expect(await pools(kubeconfig({ server: url, ...cluster }))).toContain(REACHED);
    },
  );

  test.runIf(hasIpv6)('a certificate for an IPv6 address is accepted for that address only', async () => {
    const ask = async (hosts) =>
      pools(kubeconfig({ server: (await standInServer({ host: '::1', hosts })).url, ...withCa }));
    expect(await ask(['::1'])).toContain(REACHED);
    expect(await ask(['127.0.0.1'])).toMatch(/not for ::1\. .*tls-server-name/);
  });

  test('a server that insists on a client certificate is named', async () => {
    const tls = { ...certificate('127.0.0.1', { issuer: ca }), ca: ca.cert, requestCert: true };
    const { url: server } = await listening(createHttpsServer(tls));
    expect(await pools(kubeconfig({ server, ...withCa }))).toContain('it wants a client certificate');
  });

  test('a port without TLS is named', async () => {
    const server = `https://${(await listening(createHttpServer())).address}`;
    expect(await pools(kubeconfig({ server }))).toContain('it does not speak TLS');
  });
});

describe('login plugins', () => {
  const apiVersion = 'client.authentication.k8s.io/v1';
  const PRINT_TOKEN = `echo '{"apiVersion":"${apiVersion}","kind":"ExecCredential","status":{"token":"new"}}'`;

  test('a plugin is found beside the file that names it, and is told about the cluster', async () => {
    const write = testFiles();
    const { url, seen } = await standInServer();
    const told = write('told', '');
    write('second/bin/login', `#!/bin/sh\nprintf %s "$KUBERNETES_EXEC_INFO" > "$TOLD"\n${PRINT_TOKEN}`);
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'lab' } }];
    const exec = { apiVersion, command: 'bin/login', env: [{ name: 'TOLD', value: told }], provideClusterInfo: true };
    const { users, ...rest } = kubeconfig({ server: url, ...withCa, extensions }, { exec });
    const KUBECONFIG = `${write('first/config', rest)}:${write('second/config', { users })}`;
    expect((await poolwarden(['pools'], { KUBECONFIG })).stderr).toContain(REACHED);
    expect(seen[0].authorization).toEqual(['Bearer new']);
    expect(JSON.parse(readFileSync(told, 'utf8'))).toEqual({
      kind: 'ExecCredential',
      apiVersion,
      spec: { interactive: false, cluster: { server: url, ...withCa, config: { audience: 'lab' } } },
    });
  });

  test('a login URL is shown while the plugin still waits', async () => {
    const write = testFiles();
    const { url, seen } = await standInServer();
    const done = write('done', '');
    const script = `echo "Open this URL" >&2; for n in $(seq 300); do [ -s "${done}" ] && ${PRINT_TOKEN} && exit; sleep 0.1; done`;
    const exec = { apiVersion, command: 'sh', args: ['-c', script] };
    const KUBECONFIG = write('config', kubeconfig({ server: url, ...withCa }, { exec }));
    const child = spawn(process.execPath, [launcher(), 'pools'], { env: { KUBECONFIG, PATH: process.env.PATH } });
    onTestFinished(() => child.kill());
    expect(String(await once(child.stderr, 'data'))).toBe('Open this URL\n');
    write('done', 'yes');
    await once(child, 'exit');
    expect(seen[0].authorization).toEqual(['Bearer new']);
  });

  test.each([
    ['was not found. Get it from\nthe portal.', { command: 'absent-login', installHint: 'Get it from\nthe portal.\n' }],
    ['is not executable', { command: '/' }],
    ['standard input is not a terminal', { command: 'sh', interactiveMode: 'Always' }],
    ['exec.interactiveMode', { command: 'sh', interactiveMode: 'always' }],
  ])('a plugin that cannot be run gives an error with %j', async (words, exec) => {
    const { url } = await standInServer();
    expect(await pools(kubeconfig({ server: url, ...withCa }, { exec }))).toContain(words);
  });

  test('a token in the kubeconfig wins over a plugin', async () => {
    const user = { token: 'written', exec: { command: 'absent-login' } };
    expect(await pools(kubeconfig({ server: (await standInServer()).url, ...withCa }, user))).toContain(REACHED);
  });

  test("an auth-provider's command still runs", async () => {
    const { url, seen } = await standInServer();
    const login = testFiles()('login', `#!/bin/sh\n${PRINT_TOKEN}`);
    const config = { 'cmd-path': login, 'token-key': '{.status.token}', 'expiry-key': '{.status.expiry}' };
    await pools(kubeconfig({ server: url, ...withCa }, { 'auth-provider': { name: 'gcp', config } }));
    expect(seen[0].authorization.join()).toBe('Bearer new');
  });
});

test('an incomplete entry spoils only its own context, and a context needs no user', async () => {
  const config = kubeconfig({ server: (await standInServer()).url, ...withCa });
  config.clusters.push({ name: 'empty', cluster: {} });
  config.contexts = [
    { name: 'x', context: { cluster: 'c' } },
    { name: 'broken', context: {} },
  ];
  const { json } = await poolwarden(['pools', '--all-contexts', '-o', 'json'], {
    KUBECONFIG: testFiles()('c', config),
  });
  expect(json.errors.map(({ message }) => message)).toEqual([
    expect.stringContaining(REACHED),
    expect.stringContaining('no usable context "broken": its cluster is missing'),
  ]);
  expect(await pools(kubeconfig({ server: 'api.lab.test:6443' }))).toContain('is not a URL such as https://');
  expect(await pools(kubeconfig({ server: 'admin:s3cret@api.lab.test' }))).toContain('its server "api.lab.test" is');
  expect(await pools(kubeconfig({ server: 'https://127.0.0.1:1', 'proxy-url': 5 }))).toContain(
    'is not the URL of a proxy',
  );
});
