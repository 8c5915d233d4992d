import { existsSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { certificate } from '../../../test/support/certificates.ts';
import { ca, kubeconfig, standInServer, withCa } from '../../../test/support/connecting.ts';
import { testFiles } from '../../../test/support/files.ts';
import { Api } from '../api.ts';
import { findCredentials } from '../credentials.ts';

/** A client that logs in with a plugin. The plugin prints `status`, an expression in which `run` counts its runs from 1. */
async function withPlugin(status, { statusOf, limitMs, waitMs = 0 } = {}) {
  const write = testFiles();
  const { url, seen } = await standInServer({ statusOf });
  const log = write('runs', '');
  const script = `fs.appendFileSync(${JSON.stringify(log)}, 'x');
    const run = fs.readFileSync(${JSON.stringify(log)}).length;
    setTimeout(() => console.log(JSON.stringify({ status: ${status} })), ${waitMs});`;
  const exec = { command: process.execPath, args: ['-e', script], interactiveMode: 'Never' };
  const file = write('config', kubeconfig({ server: url, ...withCa }, { exec }));
  const connect = () => new Api(findCredentials({ kubeconfig: file }, {}), { limitMs });
  const api = connect();
  const calls = (count) => Promise.all(Array.from({ length: count }, () => api.call('GET', '/')));
  return { calls, connect, seen, runs: () => readFileSync(log).length };
}

function skipAhead(ms) {
  vi.setSystemTime(Date.now() + ms);
  onTestFinished(() => vi.useRealTimers());
}

test('calls at the same time, later calls and other contexts with the same plugin share one run', async () => {
  const { calls, connect, runs } = await withPlugin('{ token: "a" }');
  await Promise.all([calls(5), connect().call('GET', '/')]);
  skipAhead(3_600_000);
  await calls(1);
  expect(runs()).toBe(1);
});

test('a login may take longer than a call may', async () => {
  const { calls, seen } = await withPlugin('{ token: "a" }', { limitMs: 2000, waitMs: 2500 });
  await calls(1);
  expect(seen[0].authorization).toEqual(['Bearer a']);
});

test('a token is not sent once it has expired', async () => {
  const { calls, seen } = await withPlugin(
    '{ token: "t" + run, expirationTimestamp: new Date(Date.now() + run * 40e3) }',
  );
  await calls(1);
  skipAhead(50_000);
  await calls(2);
  expect(seen.flatMap(({ authorization }) => authorization)).toEqual(['Bearer t1', 'Bearer t2', 'Bearer t2']);
});

test('many 401s lead to one new login', async () => {
  const statusOf = ({ headers }) => (headers.authorization === 'Bearer t1' ? 401 : 200);
  const { calls, runs } = await withPlugin('{ token: "t" + run }', { statusOf });
  await calls(8);
  expect(runs()).toBe(2);
});

test.each([
  ['is refused', '{ token: "t" + run }', 'does not accept the credentials', 2],
  ['fails', 'process.exit(3)', 'failed with exit code 3', 1],
])('a login that %s is not repeated for each call, but is after a rest', async (_, status, words, count) => {
  const { calls, runs } = await withPlugin(status, { statusOf: () => 401 });
  skipAhead(0);
  for (let n = 0; n < 3; n++) await expect(calls(1)).rejects.toThrow(words);
  expect(runs()).toBe(count);
  skipAhead(11_000);
  await expect(calls(1)).rejects.toThrow(words);
  expect(runs()).toBe(count + 1);
});

test('a new client certificate gets a new connection', async () => {
  const statuses = ['old', 'new']
    .map((name) => certificate(name, { issuer: ca }))
    .map(({ cert, key }) => ({ clientCertificateData: cert, clientKeyData: key }));
  const statusOf = ({ socket }) => (socket.getPeerCertificate().subject.CN === 'old' ? 401 : 200);
  const { calls, seen } = await withPlugin(`${JSON.stringify(statuses)}[run - 1]`, { statusOf });
  await calls(1);
  expect(seen.map(({ client }) => client)).toEqual(['old', 'new']);
});

test.each([
  ['{}', 'no token and no client certificate'],
  ['undefined', 'no valid ExecCredential (status'],
  ['{ clientKeyData: "k" }', 'only one of a client certificate and its key'],
  ['{ token: "a", expirationTimestamp: "soon" }', 'expirationTimestamp'],
  ['console.log("hunter2")', '(its output is not JSON)'],
  ['{ clientCertificateData: "c", clientKeyData: "k" }', 'the client certificate and its key cannot be used'],
])(
  'a plugin that gives the status %s causes an error that quotes no secret, and nothing is sent',
  async (status, words) => {
    const { calls, seen } = await withPlugin(status);
    const call = calls(1);
    await expect(call).rejects.toThrow(words);
    await expect(call).rejects.toMatchObject({ message: expect.not.stringContaining('hunter2') });
    expect(seen).toEqual([]);
  },
);

test('with a limit, a plugin that hangs is ended with its children', async () => {
  const write = testFiles();
  const { url } = await standInServer({});
  const pidFile = write('pid', '');
  const exec = { command: 'sh', args: ['-c', `sleep 600 & echo $! > ${pidFile}; wait`] };
  const file = write('config', kubeconfig({ server: url, ...withCa }, { exec }));
  const api = new Api(findCredentials({ kubeconfig: file, loginLimitMs: 1500 }, { PATH: process.env.PATH }));
  await expect(api.call('GET', '/')).rejects.toThrow('did not finish within 1.5 seconds');
  const pid = Number(readFileSync(pidFile, 'utf8'));
  // A process that has ended keeps an empty command line until its parent collects it.
  const isRunning = () => existsSync(`/proc/${pid}`) && readFileSync(`/proc/${pid}/cmdline`).length > 0;
  expect(pid).toBeGreaterThan(0);
  await expect.poll(isRunning).toBe(false);
});
