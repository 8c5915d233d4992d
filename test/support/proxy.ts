import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { Agent, createServer as createTlsServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { exchange } from '../../shared/cluster/exchange.ts';

/** A server on loopback. With `tls`, a key and a certificate, it serves HTTPS. `close` also ends its connections. */
export async function loopbackServer(handler, tls) {
  const server = (tls ? createTlsServer(tls, handler) : createServer(handler)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    server,
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}

/**
 * Stands between a function and the sandbox's API server. `intercept(request, forward)` returns the answer to give,
 * or 'reset' to drop the connection. `forward` may be given another body to send. With `tls` it serves HTTPS.
 */
export async function startProxy({ controlPlane }, tls) {
  // The API server closes a connection after 90 idle seconds. The proxy closes it sooner, so that no request meets that.
  const agent = new Agent({ keepAlive: true, timeout: 30_000, ca: readFileSync(controlPlane.caFile) });
  const proxy = { intercept: (_, forward) => forward() };
  // Only a TCP socket can be reset, and over TLS a request does not lead to its own. They are kept by the client's port.
  const tcpSockets = new Map();
  const { server, url, close } = await loopbackServer(async (request, response) => {
    try {
      const body = (await buffer(request)).toString();
      const { method, headers } = request;
      const forward = (sent = body) =>
        exchange(new URL(request.url, controlPlane.url), { method, headers, agent }, sent || undefined, 30_000);
      const answer = await proxy.intercept({ method, path: request.url, body, headers }, forward);
      if (answer === 'reset') tcpSockets.get(request.socket.remotePort).resetAndDestroy();
      else response.writeHead(answer.status, { 'retry-after': '0' }).end(answer.text ?? '{"message":"injected"}');
    } catch {
      request.socket.destroy();
    }
  }, tls);
  server.on('connection', (socket) => tcpSockets.set(socket.remotePort, socket));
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
