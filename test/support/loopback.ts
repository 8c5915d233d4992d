import { once } from 'node:events';
import { Server as TlsServer } from 'node:tls';
import { onTestFinished } from 'vitest';

/** Starts a TCP, HTTP or HTTPS server on a free port of loopback. `close` stops it, and ends its connections. */
export async function listenUntilClosed(server, host = '127.0.0.1') {
  const sockets = new Set();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('error', () => {}).on('close', () => sockets.delete(socket));
  });
  await once(server.listen(0, host), 'listening');
  const { port } = server.address();
  const address = `${host.includes(':') ? `[${host}]` : host}:${port}`;
  return {
    port,
    address,
    url: `${server instanceof TlsServer ? 'https' : 'http'}://${address}`,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Like `listenUntilClosed`, but the server is also closed when the test ends. */
export async function listening(server, host) {
  const started = await listenUntilClosed(server, host);
  onTestFinished(started.close);
  return started;
}
