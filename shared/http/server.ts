import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import type { Hono } from 'hono';
import { messageOf, PoolwardenError } from '../errors.ts';

export type App = Hono<{ Bindings: HttpBindings }>;

const ARRIVAL_LIMIT_MS = 30_000;
const CHECK_EVERY_MS = 500;

interface Listening {
  port: number;
  /** Takes no new request, and resolves once those that have arrived whole are answered. */
  drain(): Promise<void>;
}

/**
 * The probes succeed even while the API server is down. Its outage is no reason to restart this pod. And callers could
 * not reach an unready pod, so they would never get the answer that names the cause.
 */
export function answerProbes(app: App): void {
  app.on('GET', ['/health/liveness', '/health/readiness'], (c) => c.json({ ok: true }));
}

/** A request must arrive whole within `arrivalLimitMs`. Otherwise Node answers 408 and closes the connection. */
export async function listen(
  app: App,
  { host, port }: { host: string; port: number },
  arrivalLimitMs = ARRIVAL_LIMIT_MS,
): Promise<Listening> {
  const server = createServer(
    // By default Node checks these limits only every 30 s, which would double them.
    { requestTimeout: arrivalLimitMs, headersTimeout: arrivalLimitMs, connectionsCheckingInterval: CHECK_EVERY_MS },
    getRequestListener(app.fetch),
  );
  // Longer than the 90 s for which Knative's queue-proxy keeps a connection, so that it is the one to close it.
  server.keepAliveTimeout = 120_000;

  const lastResponses = new Map<Socket, ServerResponse | undefined>();
  server.on('connection', (socket: Socket) => {
    lastResponses.set(socket, undefined);
    socket.on('close', () => lastResponses.delete(socket));
  });
  server.on('request', ({ socket }: IncomingMessage, response: ServerResponse) => {
    lastResponses.set(socket, response);
    // Otherwise a busy connection would go on bringing new requests during a drain.
    response.on('finish', () => server.listening || socket.destroySoon());
  });

  /** A closed server no longer checks its time limits, so a request that has stalled would keep it open for ever. */
  function closeConnectionsWithNothingToAnswer(): void {
    for (const [socket, response] of lastResponses) {
      if (!response?.req.complete || response.writableFinished) socket.destroy();
    }
  }

  try {
    await once(server.listen(port, host || undefined), 'listening');
  } catch (error) {
    throw new PoolwardenError(
      'BadSetting',
      `Cannot listen on the address in the variables HOST and PORT: ${messageOf(error)}`,
      { cause: error },
    );
  }
  return {
    port: (server.address() as AddressInfo).port,
    async drain() {
      const timer = setInterval(closeConnectionsWithNothingToAnswer, CHECK_EVERY_MS);
      await once(server.close(), 'close');
      clearInterval(timer);
    },
  };
}
