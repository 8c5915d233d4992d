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
