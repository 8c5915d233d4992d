import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { certificate } from '../../test/support/certificates.ts';
import { kubeconfig } from '../../test/support/connecting.ts';
import { folderWith, testFiles } from '../../test/support/files.ts';
import { listening } from '../../test/support/loopback.ts';
import { Nodes } from '../openshift/core.ts';
import { Api, pathOf } from './api.ts';
import { findCredentials } from './credentials.ts';
import { LiveReader } from './live-reader.ts';

/** A client of `server`, which reads its token from the file `token`. `write` replaces that file, or any other. */
async function clientOf(server, { ca, ...options } = {}) {
  const write = testFiles();
  const { url } = await listening(server);
  write('token', 'first\n');
  const cluster = { server: url, ...(ca && { 'certificate-authority': write('ca', ca) }) };
  const file = write('config', kubeconfig(cluster, { tokenFile: 'token' }));
  return { server, write, api: new Api(findCredentials({ kubeconfig: file }, {}), options) };
}

/** A client of a server that misbehaves in a way that a real API server does not show on demand. */
const apiFor = (handler, limitMs) => clientOf(createServer(handler), { limitMs });

test('calls share one connection', async () => {
  const { api, server } = await apiFor((_, response) => response.end('{}'));
  let connections = 0;
  server.on('connection', () => connections++);
  for (let n = 0; n < 5; n++) await api.call('GET', '/');
  expect(connections).toBe(1);
});

test('a 429 is tried again no sooner than Retry-After says', async () => {
  const times = [];
  const { api } = await apiFor((_, response) =>
    response.writeHead(times.push(Date.now()) === 1 ? 429 : 200, { 'retry-after': '1' }).end('{}'),
  );
  await api.call('PATCH', '/');
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(990);
});

test.each([
  ['0', 4],
  ['3600', 1],
])('a lasting 429 with Retry-After %s is given up after %i tries', async (wait, tries) => {
  let seen = 0;
  const { api } = await apiFor((_, response) => response.writeHead(429, { 'retry-after': wait }).end(`${++seen}`));
  await expect(api.call('GET', '/')).rejects.toMatchObject({ status: 429 });
  expect(seen).toBe(tries);
});

test('the time limit covers silence in the middle of a body', async () => {
  const { api } = await apiFor((_, response) => response.write('{'), 100);
  await expect(api.call('GET', '/')).rejects.toMatchObject({
    reason: 'ApiUnreachable',
    message: expect.stringContaining('no answer within'),
  });
});

test('an answer that keeps coming is not cut off at the limit on silence, but it cannot go on for ever', async () => {
  const { api } = await apiFor((_, response) => {
    const drip = setInterval(() => response.write(' '), 5);
    response.on('close', () => clearInterval(drip));
  }, 150);
  await expect(api.call('GET', '/')).rejects.toThrow('its answer did not end within 4.5 s');
});

test.each([
  [true, 'packed'],
  [false, 'plain'],
])('with acceptsGzip %s, the answer comes %s', async (acceptsGzip, wanted) => {
  const server = createServer(({ headers }, response) =>
    headers['accept-encoding'] === 'gzip'
      ? response.setHeader('content-encoding', 'gzip').end(gzipSync('"packed"'))
      : response.end('"plain"'),
  );
  expect(await (await clientOf(server, { acceptsGzip })).api.call('GET', '/')).toBe(wanted);
});

test('after a reset a read is repeated, and a write is not', async () => {
  const seen = [];
  const { api } = await apiFor((request) => seen.push(request.method) && request.socket.destroy());
  for (const method of ['GET', 'PATCH'])
    await expect(api.call(method, '/')).rejects.toMatchObject({ reason: 'ApiUnreachable' });
  expect(seen).toEqual(['GET', 'GET', 'PATCH']);
});

test('a read gets through when the server has closed every kept-alive connection', async () => {
  const used = new Set();
  const { api } = await apiFor(({ socket }, response) =>
    used.has(socket) ? socket.destroy() : used.add(socket) && response.end('1'),
  );
  await Promise.all(Array.from({ length: 5 }, () => api.call('GET', '/')));
  expect([await api.call('GET', '/'), used.size]).toEqual([1, 6]);
});

test('an idle connection is given up before the server closes it, because a write on it could not be repeated', async () => {
  const { api, server } = await apiFor((_, response) => response.setHeader('keep-alive', 'timeout=2').end('1'));
  // This server announces a limit and never applies it, so only the client can end the connection.
  server.keepAliveTimeout = 0;
  const [[socket]] = await Promise.all([once(server, 'connection'), api.call('GET', '/')]);
  await once(socket, 'end');
  expect(await api.call('PATCH', '/')).toBe(1);
});

test('a read that is reset, and then meets a new CA, still succeeds', async () => {
  const [first, second] = ['first', 'second'].map((name) => certificate(name));
  const servedBy = (issuer) => certificate('127.0.0.1', { issuer });
  let hasRestarted = false;
  const server = createHttpsServer(servedBy(first), (request, response) => {
    if (hasRestarted) return response.end('1');
    hasRestarted = true;
    server.setSecureContext(servedBy(second));
    write('ca', second.cert);
    request.socket.destroy();
  });
  const { api, write } = await clientOf(server, { ca: first.cert });
  expect(await api.call('GET', '/')).toBe(1);
});

test('a rotated token is picked up', async () => {
  let valid = 'first';
  const { api, write } = await apiFor((request, response) =>
    response.writeHead(request.headers.authorization === `Bearer ${valid}` ? 200 : 401).end('1'),
  );
  await api.call('GET', '/');
  valid = 'second';
  write('token', valid);
  expect(await api.call('GET', '/')).toBe(1);
});

test('a token file that is empty for a moment is not remembered', async () => {
  const { api, write } = await apiFor((request, response) =>
    response.end(JSON.stringify(request.headers.authorization)),
  );
  write('token', '');
  await expect(api.call('GET', '/')).rejects.toThrow(/token file .* is empty/);
  write('token', 'second');
  expect(await api.call('GET', '/')).toBe('Bearer second');
});

test('lists are paged, and nodes are asked for as metadata', async () => {
  const { api } = await apiFor((request, response) => {
    const query = new URL(request.url, 'http://x').searchParams;
    const name = `${query.get('continue')} ${query.get('limit')} ${request.headers.accept.includes('PartialObjectMetadataList')}`;
    response.end(
      JSON.stringify({
        kind: 'List',
        metadata: { continue: query.has('continue') ? '' : 'a&b' },
        items: [{ metadata: { name } }],
      }),
    );
  });
  expect((await new LiveReader(api).list(Nodes)).map((node) => node.metadata.name)).toEqual([
    'null 500 true',
    'a&b 500 true',
  ]);
});

test('a name stays one segment of the path', () => {
  expect(pathOf(Nodes, undefined, '../../secrets?x')).toBe('/api/v1/nodes/..%2F..%2Fsecrets%3Fx');
  expect(() => pathOf(Nodes, undefined, '..')).toThrow('not the name');
});

test('of several kubeconfigs the first to set a thing wins, however it was saved', () => {
  const config = (context, server) => `current-context: ${context}
clusters: [{name: c, cluster: {server: "${server}"}}]
users: [{name: u, user: {tokenFile: token}}]
contexts: [{name: ${context}, context: {cluster: c, user: u}}]`;
  const folder = folderWith({
    a: Buffer.from(`\ufeff${config('one', 'https://127.0.0.1:1')}`, 'utf16le'),
    b: config('two', 'https://127.0.0.1:2'),
    token: 'first',
  });
  const env = { KUBECONFIG: ['absent', 'a', 'b'].map((name) => join(folder, name)).join(':') };
  expect(findCredentials({}, env).server.port).toBe('1');
  expect(() => findCredentials({ context: 'three' }, env)).toThrow('its contexts: one, two');
});
