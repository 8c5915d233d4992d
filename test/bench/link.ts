import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { listenUntilClosed } from '../support/loopback.ts';

/**
 * A network between a client and the sandbox's API server. It counts the bytes that the client gets, TLS included.
 * Those arrive after `delayMs`, and all connections share `bitsPerSecond`.
 */
export async function startLink({ controlPlane }, { delayMs = 0, bitsPerSecond = Number.POSITIVE_INFINITY } = {}) {
  const link = { bytes: 0 };
  let freeAt = 0;
  const server = createServer((client) => {
    const upstream = connect(Number(new URL(controlPlane.url).port), '127.0.0.1');
    client.pipe(upstream);
    client.on('close', () => upstream.destroy());
    upstream.on('error', () => client.destroy());
    let delivered = Promise.resolve();
    const at = (time, work) => {
      delivered = delivered.then(() => sleep(Math.max(time - performance.now(), 0))).then(work);
    };
    upstream.on('data', (chunk) => {
      link.bytes += chunk.length;
      freeAt = Math.max(freeAt, performance.now()) + (chunk.length * 8000) / bitsPerSecond;
      at(freeAt + delayMs, () => client.write(chunk));
      // The next chunk waits its turn, so that one large answer does not starve the other connections.
      upstream.pause();
      setTimeout(() => upstream.resume(), Math.max(freeAt - performance.now(), 0));
    });
    upstream.on('end', () => at(0, () => client.end()));
  });
  const { address, close } = await listenUntilClosed(server);
  return Object.assign(link, { url: `https://${address}`, close });
}
