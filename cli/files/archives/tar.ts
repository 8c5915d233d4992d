import { pipeline, Readable, type Writable } from 'node:stream';
import { extract } from 'tar-stream';
import {
  type Chunks,
  checkArchiveSize,
  headOf,
  MAX_FILE_BYTES,
  MAX_HELD_BYTES,
  MIB,
  overLimit,
  readAll,
  UNPACK_IT,
} from '../chunks.ts';
import { type FileChoice, type TreeFile, treePath } from '../tree.ts';
import { beginsLikeManifest } from '../wanted-kinds.ts';

const SPARE_BYTES = 32 * MIB;

/**
 * Goes through a tar archive, and keeps in memory only the files that can matter.
 *
 * A YAML file outside any must-gather matters, but a later entry may show that it is inside one after all. Such files
 * get only some spare room. If one that was dropped does matter, the archive is read a second time, with `reopen`.
 */
export async function listTar(
  archive: Chunks,
  origin: string,
  choice: FileChoice,
  reopen: (() => Chunks) | undefined,
): Promise<TreeFile[]> {
  const first = await readOnce(archive, origin, choice, reopen ? SPARE_BYTES : MAX_FILE_BYTES);
  if (!first.dropped.some((path) => choice.isNeeded(path))) return first.files;
  first.files.length = 0;
  const second = reopen && (await readOnce(reopen(), origin, choice, MAX_HELD_BYTES));
  if (second?.dropped.length === 0) return second.files;
  throw tooMuchToHold(origin, reopen ? MAX_HELD_BYTES : MAX_FILE_BYTES);
}

async function readOnce(
  archive: Chunks,
  origin: string,
  choice: FileChoice,
  spareBytes: number,
): Promise<{ files: TreeFile[]; dropped: string[] }> {
  // Of two entries with one path, the later counts.
  const files = new Map<string, TreeFile>();
  const dropped: string[] = [];
  let heldBytes = 0;
  let spareBytesLeft = spareBytes;

  for await (const { path, type, size, chunks } of tarEntries(archive, origin)) {
    choice.notice(path);
    const { isWanted, isCertain, isListed } = relevanceOf(path, type, choice);
    const isHeld = isWanted && (isCertain || size <= spareBytesLeft);
    heldBytes += (isHeld ? size : 0) + (isListed ? path.length : 0);
    if (heldBytes > MAX_HELD_BYTES && size <= MAX_FILE_BYTES) throw tooMuchToHold(origin, MAX_HELD_BYTES);

    if (isHeld) {
      if (!isCertain) spareBytesLeft -= size;
      files.set(path, heldFile(path, await readAll(chunks, `${origin}/${path}`, size)));
      continue;
    }
    if (isWanted) dropped.push(path);
    const head = await headOf(chunks);
    if (isListed) files.set(path, skippedFile(path, beginsLikeManifest(head)));
  }
  return { files: [...files.values()], dropped };
}

function relevanceOf(path: string, type: string, choice: FileChoice): ReturnType<FileChoice['relevanceOf']> {
  const { isWanted, isCertain, isListed } = choice.relevanceOf(path);
  return { isWanted: isWanted && type === 'file', isCertain, isListed: isListed && type !== 'folder' };
}

function heldFile(path: string, bytes: Buffer): TreeFile {
  return { path, read: async () => bytes, looksLikeManifest: async () => beginsLikeManifest(bytes) };
}

function skippedFile(path: string, looksLikeManifest: boolean): TreeFile {
  return { path, looksLikeManifest: async () => looksLikeManifest };
}

function tooMuchToHold(origin: string, limit: number): Error {
  return overLimit(
    origin,
    `${limit / MIB} MiB for the files that Poolwarden must read from one tar archive`,
    UNPACK_IT,
  );
}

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
