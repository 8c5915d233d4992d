import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { Agent } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { exchange } from '../../shared/cluster/exchange.ts';

/** A server on loopback. `close` also ends its connections. */
export async function loopbackServer(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    server,
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}

/**
 * Stands between a function and the sandbox's API server. `intercept(request, forward)` returns the answer to give,
 * or 'reset' to drop the connection. `forward` may be given another body to send.
 */
export async function startProxy({ controlPlane }) {
  const agent = new Agent({ keepAlive: true, ca: readFileSync(controlPlane.caFile) });
  const proxy = { intercept: (_, forward) => forward() };
  const { url, close } = await loopbackServer(async (request, response) => {
    try {
      const body = (await buffer(request)).toString();
      const { method, headers } = request;
      const forward = (sent = body) =>
        exchange(new URL(request.url, controlPlane.url), { method, headers, agent }, sent || undefined, 30_000);
      const answer = await proxy.intercept({ method, path: request.url, body, headers }, forward);
      if (answer === 'reset') request.socket.resetAndDestroy();
      else response.writeHead(answer.status, { 'retry-after': '0' }).end(answer.text ?? '{"message":"injected"}');
    } catch {
      request.socket.destroy();
    }
  });
  return Object.assign(proxy, {
    url,
    close() {
      close();
      agent.destroy();
    },
  });
}
