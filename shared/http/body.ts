import type { IncomingMessage } from 'node:http';
import { PoolwardenError } from '../errors.ts';

const MIB = 1024 * 1024;
const MAX_BODY_BYTES = 4 * MIB;
const MAX_UNFINISHED_BYTES = 24 * MIB;
// Roughly the memory that Node itself uses for a request and for a chunk. They are counted too, or many tiny bodies, or
// a body sent byte by byte, would never reach the limit.
const BYTES_PER_REQUEST = 16 * 1024;
const BYTES_PER_CHUNK = 256;

interface UnfinishedBody {
  heldBytes: number;
  giveUp(error: PoolwardenError): void;
}

/**
 * Reads request bodies, within a limit for each and a limit for all that are unfinished. Over the second limit, the
 * oldest is refused. A real event arrives within milliseconds, so bodies that stall cannot keep it out.
 *
 * It reads Node's own stream: hono's `bodyLimit` goes through web streams, which cost each request time and memory.
 */
export class BodyReader {
  /** The oldest comes first. */
  private readonly unfinished = new Set<UnfinishedBody>();
  private unfinishedBytes = 0;

  read(request: IncomingMessage): Promise<string> {
    return new Promise((resolve, reject) => {
      const tooLarge = (): PoolwardenError => new PoolwardenError('TooLarge', 'The body is over the limit of 4 MiB.');
      if (Number(request.headers['content-length']) > MAX_BODY_BYTES) return reject(tooLarge());

      const chunks: Buffer[] = [];
      let size = 0;
      const release = (): void => {
        if (this.unfinished.delete(body)) this.unfinishedBytes -= body.heldBytes;
        request.off('data', keep);
        chunks.length = 0;
      };
      const body: UnfinishedBody = {
        heldBytes: 0,
        giveUp(error) {
          release();
          reject(error);
        },
      };
      const keep = (chunk: Buffer): void => {
        size += chunk.length;
        chunks.push(chunk);
        if (size > MAX_BODY_BYTES) body.giveUp(tooLarge());
        else this.charge(body, chunk.length + BYTES_PER_CHUNK);
      };
      this.unfinished.add(body);
      this.charge(body, BYTES_PER_REQUEST);
      request.on('data', keep);
      request.on('end', () => {
        resolve(Buffer.concat(chunks).toString());
        release();
      });
      const cutOff = (): void => body.giveUp(new PoolwardenError('BadRequest', 'The body was cut off.'));
      if (request.destroyed) cutOff();
      request.on('error', cutOff);
    });
  }

  private charge(body: UnfinishedBody, bytes: number): void {
    body.heldBytes += bytes;
    this.unfinishedBytes += bytes;
    for (const oldest of this.unfinished) {
      if (this.unfinishedBytes <= MAX_UNFINISHED_BYTES) return;
      oldest.giveUp(
        new PoolwardenError('TooBusy', 'Unfinished request bodies are over the limit of 24 MiB. Try again.'),
      );
    }
  }
}
