import { constants } from 'node:fs';
import { crc32 } from 'node:zlib';
import { type Entry, fromBufferPromise, openPromise, type ZipFile } from 'yauzl';
import { PoolwardenError } from '../../../shared/errors.ts';
import { checkArchiveSize, checkFileSize, peek, readAll, UNPACK_IT } from '../chunks.ts';
import { type FileChoice, type TreeFile, treePath } from '../tree.ts';
import { beginsLikeManifest } from '../wanted-kinds.ts';
import { damaged } from './formats.ts';

/** A zip archive has its index at the end, so it needs a file or all of its bytes. Only what is read is unpacked. */
export async function listZip(
  archive: string | Buffer,
  origin: string,
  choice: FileChoice,
): Promise<{ files: TreeFile[]; close(): void }> {
  const options = { lazyEntries: true, autoClose: false };
  const zip = await (typeof archive === 'string' ? openPromise(archive, options) : fromBufferPromise(archive, options));
  try {
    const files: TreeFile[] = [];
    let unpackedBytes = 0;
    for await (const entry of zip.eachEntry()) {
      // The library fails an entry that is larger than it says here.
      unpackedBytes += entry.uncompressedSize;
      checkArchiveSize(unpackedBytes, zip.entryCount, origin);
      const path = treePath(entry.fileName);
      choice.notice(path);
      if (!entry.fileName.endsWith('/')) files.push(zippedFile(zip, entry, path, origin));
    }
    return { files, close: () => zip.close() };
  } catch (error) {
    zip.close();
    throw error;
  }
}

function zippedFile(zip: ZipFile, entry: Entry, path: string, origin: string): TreeFile {
  async function read(): Promise<Buffer> {
    if (!entry.canDecodeFileData()) {
      throw new PoolwardenError(
        'BadData',
        `${origin} is encrypted, or uses a compression method that Poolwarden cannot read. ${UNPACK_IT}`,
      );
    }
    checkFileSize(entry.uncompressedSize, `${origin}/${path}`);
    const bytes = await readAll(await zip.openReadStreamPromise(entry), `${origin}/${path}`, entry.uncompressedSize);
    // The library leaves this check to its caller.
    if (crc32(bytes) !== entry.crc32) throw new Error(`the checksum of ${path} is wrong`);
    return bytes;
  }

  async function looksLikeManifest(): Promise<boolean> {
    if (!entry.canDecodeFileData()) return false;
    const stream = await zip.openReadStreamPromise(entry);
    const { head } = await peek(stream);
    stream.destroy();
    return beginsLikeManifest(head);
  }

  const refuse = (error: unknown): never => {
    throw damaged(origin, error);
  };
  // A link's contents are only the path that it points to.
  if (((entry.externalFileAttributes >>> 16) & constants.S_IFMT) === constants.S_IFLNK)
    return { path, looksLikeManifest: async () => false };
  return { path, read: () => read().catch(refuse), looksLikeManifest: () => looksLikeManifest().catch(refuse) };
}
