import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { Agent, createServer as createTlsServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { exchange } from '../../shared/cluster/exchange.ts';
import { listenUntilClosed } from './loopback.ts';

/**
 * Stands between a function and the sandbox's API server. `intercept(request, forward)` returns the answer to give,
 * or 'reset' to drop the connection. `forward` may be given another body to send. With `tls`, a key and a certificate,
 * it serves HTTPS. Poolwarden takes the time from the answers, so a test lets time pass by adding to `aheadMs`.
 */
export async function startProxy({ controlPlane }, tls) {
  // The API server closes a connection after 90 idle seconds. The proxy closes it sooner, so that no request meets that.
  const agent = new Agent({ keepAlive: true, timeout: 30_000, ca: readFileSync(controlPlane.caFile) });
  const proxy = { intercept: (_, forward) => forward(), aheadMs: 0, now: () => Date.now() + proxy.aheadMs };
  // Only a TCP socket can be reset, and over TLS a request does not lead to its own. They are kept by the client's port.
  const tcpSockets = new Map();
  async function answerRequest(request, response) {
    try {
      const body = (await buffer(request)).toString();
      const { method, headers } = request;
      const forward = (sent = body) =>
        exchange(new URL(request.url, controlPlane.url), { method, headers, agent }, sent || undefined, 30_000);
      const answer = await proxy.intercept({ method, path: request.url, body, headers }, forward);
      const answerHeaders = { 'retry-after': '0', date: new Date(proxy.now()).toUTCString() };
      if (answer === 'reset') tcpSockets.get(request.socket.remotePort).resetAndDestroy();
      else response.writeHead(answer.status, answerHeaders).end(answer.text ?? '{"message":"injected"}');
    } catch {
      request.socket.destroy();
    }
  }
  const server = tls ? createTlsServer(tls, answerRequest) : createServer(answerRequest);
  server.on('connection', (socket) => tcpSockets.set(socket.remotePort, socket));
  const { url, close } = await listenUntilClosed(server);
  return Object.assign(proxy, {
    url,
    /** Ends every connection too, as the restart of an API server does. */
    replaceCertificate(next) {
      server.setSecureContext(next);
      server.closeAllConnections();
    },
    close() {
      close();
      agent.destroy();
    },
  });
}
