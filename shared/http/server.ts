import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { messageOf, PoolwardenError } from '../errors.ts';
import type { App } from './app.ts';

export interface Listening {
  port: number;
  /** Takes no new request, and resolves once those under way are answered. */
  drain(): Promise<void>;
}

export async function listen(app: App, { host, port }: { host: string; port: number }): Promise<Listening> {
  const server = createServer({ requestTimeout: 30_000, headersTimeout: 30_000 }, getRequestListener(app.fetch));
  // Longer than the 90 s for which Knative's queue-proxy keeps a connection, so that it is the one to close it.
  server.keepAliveTimeout = 120_000;
  server.on('request', (_, response: ServerResponse) =>
    response.on('finish', () => {
      if (!server.listening) setImmediate(() => server.closeIdleConnections());
    }),
  );
  try {
    await once(server.listen(port, host || undefined), 'listening');
  } catch (error) {
    throw new PoolwardenError('BadSetting', `Cannot listen as HOST and PORT ask: ${messageOf(error)}`);
  }
  return {
    port: (server.address() as AddressInfo).port,
    drain: () => new Promise((resolve) => server.close(() => resolve())),
  };
}
