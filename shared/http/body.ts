import type { IncomingMessage } from 'node:http';
import { PoolwardenError } from '../errors.ts';

const MAX_BODY_BYTES = 4 * 1024 * 1024;

/** Reads Node's own stream: hono's `bodyLimit` goes through web streams, which cost each request time and memory. */
export function readBody(request: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    const refuse = (): void => reject(new PoolwardenError('TooLarge', 'The body is over the limit of 4 MiB.'));
    if (Number(request.headers['content-length']) > MAX_BODY_BYTES) return refuse();
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) chunks.push(chunk);
      else refuse();
    });
    request.on('end', () => resolve(Buffer.concat(chunks).toString()));
    request.on('error', () => reject(new PoolwardenError('BadRequest', 'The body was cut off.')));
  });
}
