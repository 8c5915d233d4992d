import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { pipeline } from 'node:stream';
import { certificate } from './certificates.ts';
import { listening } from './loopback.ts';

export const hasIpv6 = Object.values(networkInterfaces()).some((all) => all.some(({ address }) => address === '::1'));
export const ca = certificate('test CA');
export const withCa = { 'certificate-authority-data': btoa(ca.cert) };

export const kubeconfig = (cluster, user = { token: 'secret' }) => ({
  'current-context': 'x',
  contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
  clusters: [{ name: 'c', cluster }],
  users: [{ name: 'u', user }],
});

export const relay = (socket, port) => pipeline(socket, connect(port, '127.0.0.1'), socket, () => {});

/** A stand-in for an API server with no objects, for certificates that the real one does not offer. */
export async function standInServer({ host = '127.0.0.1', hosts = [host], days, statusOf = () => 200 } = {}) {
  const seen = [];
  const tls = { ...certificate('server', { issuer: ca, hosts, days }), ca: ca.cert };
  const server = createHttpsServer({ ...tls, requestCert: true, rejectUnauthorized: false }, (request, response) => {
    seen.push({ ...request.headersDistinct, client: request.socket.getPeerCertificate().subject?.CN });
    response.writeHead(statusOf(request)).end('{"kind":"List","metadata":{},"items":[]}');
  });
  return { seen, ...(await listening(server, host)) };
}

/** An HTTP proxy that notes in `targets` each host that it is asked for, and always connects to `port` on loopback. */
export async function tunnelProxy(port, { login, status = 200, tls, host } = {}) {
  const targets = [];
  const server = (tls ? createHttpsServer(tls) : createHttpServer()).on('connect', ({ url, headers }, socket) => {
    targets.push(url);
    const answer = login && headers['proxy-authorization'] !== `Basic ${btoa(login)}` ? 407 : status;
    socket.write(`HTTP/1.1 ${answer} -\r\n\r\n`);
    if (answer === 200) relay(socket, port);
  });
  return { targets, ...(await listening(server, host)) };
}

/** Like `tunnelProxy`, but it speaks SOCKS 5 and asks for no login. */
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
  return { targets, ...(await listening(server)) };
}
