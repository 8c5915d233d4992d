import { type Chunks, headOf, readAll } from '../chunks.ts';
import { MAX_FILE_BYTES, MAX_HELD_BYTES, MIB, overLimit, UNPACK_IT } from '../limits.ts';
import { beginsLikeManifest } from '../look-alikes.ts';
import type { FileChoice, TreeFile } from '../tree.ts';
import { tarEntries } from './tar-entries.ts';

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
