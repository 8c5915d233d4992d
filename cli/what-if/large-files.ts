import { createHash } from 'node:crypto';
import { closeSync, existsSync, openSync, readSync, realpathSync, statSync } from 'node:fs';

/** No manifest that a cluster takes is this large, though a list of many can be. */
const LARGE_BYTES = 4 * 2 ** 20;
const CHUNK_BYTES = 2 ** 18;

export function isLarge(path: string): boolean {
  return existsSync(path) && statSync(path).size > LARGE_BYTES && statSync(path).isFile();
}

/** The large files that are the same on both sides of a change. They are never held in memory. */
export class Untouched {
  /** By real path. Two files have the same mark if they have the same bytes. */
  private readonly marks = new Map<string, string>();

  add(...paths: string[]): void {
    const mark = `untouched ${this.marks.size}`;
    for (const path of paths) this.marks.set(realpathSync(path), mark);
  }

  /** Stands in for the digest of an untouched file. `twin` is its earlier version, where Git does not tell. */
  markOf(path: string, twin?: string): string | undefined {
    if (!isLarge(path)) return undefined;
    const real = realpathSync(path);
    if (!this.marks.has(real) && twin && isLarge(twin) && realpathSync(twin) !== real && haveSameBytes(path, twin))
      this.add(path, twin);
    return this.marks.get(real);
  }
}

/** Each chunk is valid only until the next is read. */
function* chunksOf(path: string): Generator<Buffer, undefined> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  const file = openSync(path, 'r');
  try {
    for (let size = readSync(file, buffer); size > 0; size = readSync(file, buffer)) yield buffer.subarray(0, size);
  } finally {
    closeSync(file);
  }
}

function haveSameBytes(one: string, other: string): boolean {
  const others = chunksOf(other);
  try {
    for (const chunk of chunksOf(one)) if (!others.next().value?.equals(chunk)) return false;
    return !!others.next().done;
  } finally {
    others.return(undefined);
  }
}

export function beginningOf(path: string): Buffer {
  const [first = Buffer.alloc(0)] = chunksOf(path);
  return first;
}

export function digestOfFile(path: string): string {
  const hash = createHash('sha256');
  for (const chunk of chunksOf(path)) hash.update(chunk);
  return hash.digest('hex');
}
