import { checkFileSize, MAX_FILE_BYTES } from './limits.ts';

export type Chunks = AsyncIterable<Uint8Array>;

/** Enough to tell an archive or a manifest by its beginning. */
export const HEAD_BYTES = 4096;

/** The first bytes of a stream, and the whole stream with those bytes still in it. */
export async function peek(source: Chunks): Promise<{ head: Buffer; chunks: Chunks }> {
  const iterator = source[Symbol.asyncIterator]();
  const first: Uint8Array[] = [];
  for (let size = 0; size < HEAD_BYTES; ) {
    const { done, value } = await iterator.next();
    if (done) break;
    first.push(value);
    size += value.length;
  }

  async function* replay(): Chunks {
    try {
      yield* first;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }

  return { head: Buffer.concat(first).subarray(0, HEAD_BYTES), chunks: replay() };
}

/** Reads a stream to its end, and keeps only its first bytes. */
export async function headOf(chunks: Chunks): Promise<Buffer> {
  let head = Buffer.alloc(0);
  for await (const chunk of chunks) {
    if (head.length < HEAD_BYTES) head = Buffer.concat([head, chunk.subarray(0, HEAD_BYTES - head.length)]);
  }
  return head;
}

/**
 * Reads a whole file into one buffer that is allocated first. Joining chunks at the end would need twice the memory,
 * whereas the unused part of a large buffer takes none.
 */
export async function readAll(chunks: Chunks, origin: string, knownSize = MAX_FILE_BYTES): Promise<Buffer> {
  checkFileSize(knownSize, origin);
  const bytes = Buffer.allocUnsafe(knownSize);
  let size = 0;
  for await (const chunk of chunks) {
    checkFileSize(size + chunk.length, origin);
    bytes.set(chunk, size);
    size += chunk.length;
  }
  return bytes.subarray(0, size);
}
