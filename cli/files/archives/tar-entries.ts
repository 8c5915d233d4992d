import { pipeline, Readable, type Writable } from 'node:stream';
import { extract } from 'tar-stream';
import type { Chunks } from '../chunks.ts';
import { checkArchiveSize, MIB } from '../limits.ts';
import { treePath } from '../tree.ts';

const BLOCK_BYTES = 512;
/** Tools pad an archive to a whole record, which is 10 KiB as a rule. Without a limit, zeros could go on for hours. */
const MAX_PADDING_BYTES = 64 * MIB;
const MAX_PATH_LENGTH = 4096;

interface TarEntry {
  path: string;
  type: 'file' | 'folder' | 'other';
  size: number;
  /** Must be read to its end before the next entry is asked for. */
  chunks: Chunks;
}

/** Throws unless the archive is whole, and within the limits. */
export async function* tarEntries(archive: Chunks, origin: string): AsyncGenerator<TarEntry> {
  const parser = extract();
  let bytesRead = 0;
  let endOfEntries = 0;
  let count = 0;

  async function* counted(): Chunks {
    for await (const chunk of archive) {
      bytesRead += chunk.length;
      if (bytesRead - endOfEntries > MAX_PADDING_BYTES) throw new Error('it continues long after its last file');
      yield chunk;
    }
  }
  // The parser is not a Node stream, but `pipeline` accepts it. An error reaches the loop below through the parser.
  pipeline(Readable.from(counted(), { objectMode: false }), parser as unknown as Writable, () => {});

  for await (const entry of parser) {
    const { name, type, size = 0 } = entry.header;
    endOfEntries =
      entry.offset + BLOCK_BYTES + (type === 'directory' ? 0 : Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES);
    // The header has the size, so a huge file is refused before any of it is unpacked.
    checkArchiveSize(endOfEntries, ++count, origin);
    if (name.length > MAX_PATH_LENGTH) throw new Error(`a path is longer than ${MAX_PATH_LENGTH} characters`);
    const path = treePath(name);
    if (type === 'directory') yield { path, type: 'folder', size: 0, chunks: nothing() };
    else yield { path, type: type === 'file' ? 'file' : 'other', size, chunks: entry as Chunks };
  }
  // The parser accepts an archive that stops between two files.
  if (bytesRead < endOfEntries + BLOCK_BYTES) throw new Error('the end marker of the tar archive is missing');
}

async function* nothing(): Chunks {}
