import { createReadStream, statSync } from 'node:fs';
import { messageOf, PoolwardenError } from '../../shared/errors.ts';
import type { Progress } from '../output/terminal.ts';
import { ARCHIVE_NAME, damaged, decompress, formatOf } from './archives/formats.ts';
import { listTar } from './archives/tar.ts';
import { listZip } from './archives/zip.ts';
import { type Chunks, peek, readAll } from './chunks.ts';
import { type FileChoice, listFolder, type TreeFile } from './tree.ts';

/** One text, or the files of a folder or an archive. */
type Input = { bytes: Buffer } | { files: TreeFile[]; close?(): void };

/** Opens the file, folder or archive that one `-f` names. Every path in it is passed to `choice.notice`. */
export async function openInput(path: string, origin: string, choice: FileChoice, progress: Progress): Promise<Input> {
  const stats = path === '-' ? undefined : statSync(path);
  if (stats?.isDirectory()) return { files: listFolder(path, choice) };
  // A pipe has no size, and can be read only once.
  const size = (stats?.isFile() && stats.size) || undefined;

  async function* open(): Chunks {
    let done = 0;
    for await (const chunk of (path === '-' ? process.stdin : createReadStream(path)) as Chunks) {
      done += chunk.length;
      progress.update(done, size);
      yield chunk;
    }
  }

  const { head, chunks } = await peek(open());
  const format = formatOf(head);
  // No text has four zero bytes in a row, not even in UTF-16.
  if (!format && ARCHIVE_NAME.test(path) && (head.length === 0 || head.includes(Buffer.alloc(4)))) {
    throw damaged(origin, 'it has the name of an archive, but does not begin like one');
  }
  if (!format) return { bytes: await readAll(chunks, origin, size) };

  try {
    if (format === 'zip') return await listZip(size ? path : await readAll(chunks, origin), origin, choice);
    if (format === 'tar') return { files: await listTar(chunks, origin, choice, size ? open : undefined) };
    if (format !== 'gzip' && format !== 'xz') throw unsupported(origin, `a ${format} archive`);

    return await openCompressed(format, chunks, size ? open : undefined, origin, choice);
  } catch (error) {
    throw damaged(origin, error);
  }
}

async function openCompressed(
  format: 'gzip' | 'xz',
  chunks: Chunks,
  reopen: (() => Chunks) | undefined,
  origin: string,
  choice: FileChoice,
): Promise<Input> {
  const inner = await peek(decompress(chunks, format));
  if (formatOf(inner.head) === 'tar')
    return { files: await listTar(inner.chunks, origin, choice, reopen && (() => decompress(reopen(), format))) };
  // The xz library may stop after the first of several streams. Only a tar archive shows that its end is missing.
  if (format === 'xz' || formatOf(inner.head)) throw unsupported(origin, `${format} data with no tar archive in it`);
  return { bytes: await readAll(inner.chunks, origin) };
}

function unsupported(origin: string, what: string): PoolwardenError {
  const formats = 'Poolwarden reads only .tar, .tar.gz, .tar.xz and .zip archives.';
  return new PoolwardenError('BadData', `${origin} is ${what}. ${formats} Unpack it first.`);
}

export function cannotRead(origin: string, error: unknown): PoolwardenError {
  if (error instanceof PoolwardenError) return error;
  return new PoolwardenError('BadUsage', `Cannot read ${origin}: ${messageOf(error)}`, { cause: error });
}
