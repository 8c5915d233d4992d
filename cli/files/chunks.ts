import { PoolwardenError } from '../../shared/errors.ts';

// docs/files.md states each of these.

export const MIB = 1024 * 1024;
export const MAX_FILE_BYTES = 256 * MIB;
/** A document that is parsed in one piece takes about 15 times its size in memory. */
export const MAX_DOCUMENT_BYTES = 64 * MIB;
const MAX_UNPACKED_BYTES = 16 * 1024 * MIB;
const MAX_ARCHIVE_ENTRIES = 1_000_000;
/** The files of a tar archive come in any order, so those that matter wait in memory until it ends. */
export const MAX_HELD_BYTES = 512 * MIB;

export function overLimit(what: string, limit: string, cure: string): PoolwardenError {
  return new PoolwardenError('BadUsage', `${what} is over the limit of ${limit}. ${cure}`);
}

export function checkFileSize(size: number, origin: string): void {
  if (size > MAX_FILE_BYTES)
    throw overLimit(
      origin,
      `${MAX_FILE_BYTES / MIB} MiB`,
      'Split it into smaller files, such as one file for each kind.',
    );
}

export const UNPACK_IT = 'Unpack the archive, and give Poolwarden the folder instead.';

export function checkArchiveSize(unpackedBytes: number, entries: number, origin: string): void {
  if (entries > MAX_ARCHIVE_ENTRIES) throw overLimit(origin, `${MAX_ARCHIVE_ENTRIES} files`, UNPACK_IT);
  if (unpackedBytes > MAX_UNPACKED_BYTES) {
    throw overLimit(origin, `${MAX_UNPACKED_BYTES / 1024 / MIB} GiB unpacked`, UNPACK_IT);
  }
}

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
