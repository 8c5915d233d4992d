import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream';
import { onTestFinished } from 'vitest';
import { certificate } from './certificates.ts';
import { folderWith } from './files.ts';

export const hasIpv6 = Object.values(networkInterfaces()).some((all) => all.some(({ address }) => address === '::1'));
export const ca = certificate('test CA');
export const withCa = { 'certificate-authority-data': btoa(ca.cert) };

/** Returns a function that writes a file into a folder of this test, and returns its path. */
export function testFiles() {
  const path = folderWith({});
  return (name, content, mode = 0o700) => {
    const file = join(path, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content), { mode });
    return file;
  };
}

export const kubeconfig = (cluster, user = { token: 'secret' }) => ({
  'current-context': 'x',
  contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
  clusters: [{ name: 'c', cluster }],
  users: [{ name: 'u', user }],
});

/** Listens on loopback until the test ends. */
export async function listening(server, host = '127.0.0.1') {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

export const relay = (socket, port) => pipeline(socket, connect(port, '127.0.0.1'), socket, () => {});

/** A stand-in for an API server with no objects, for certificates that the real one does not offer. */
export async function standInServer({ host = '127.0.0.1', hosts = [host], days, statusOf = () => 200 } = {}) {
  const seen = [];
  const tls = { ...certificate('server', { issuer: ca, hosts, days }), ca: ca.cert };
  const server = createHttpsServer({ ...tls, requestCert: true, rejectUnauthorized: false }, (request, response) => {
    seen.push({ ...request.headersDistinct, client: request.socket.getPeerCertificate().subject?.CN });
    response.writeHead(statusOf(request)).end('{"kind":"List","metadata":{},"items":[]}');
  });
  const port = await listening(server, host);
  return { seen, port, url: `https://${host === '::1' ? '[::1]' : host}:${port}` };
}

/** Whatever host it is asked for, it connects to `port` on loopback. */
export async function tunnelProxy(port, { login, status = 200, tls, host } = {}) {
  const targets = [];
  const server = (tls ? createHttpsServer(tls) : createHttpServer()).on('connect', ({ url, headers }, socket) => {
    targets.push(url);
    const answer = login && headers['proxy-authorization'] !== `Basic ${btoa(login)}` ? 407 : status;
    socket.write(`HTTP/1.1 ${answer} -\r\n\r\n`);
    if (answer === 200) relay(socket, port);
  });
  const own = await listening(server, host);
  return { targets, address: `${host === '::1' ? '[::1]' : '127.0.0.1'}:${own}` };
}

/** The same for SOCKS 5, with no login. */
export async function socksProxy(port) {
  const targets = [];
  const server = createServer((socket) =>
    socket.once('data', () => {
      socket.write(Buffer.from([5, 0]));
      socket.once('data', (request) => {
        targets.push(request[3] === 3 ? request.subarray(5, -2).toString() : 'an address');
        socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
        relay(socket, port);
      });
    }),
  );
  return { targets, address: `127.0.0.1:${await listening(server)}` };
}
