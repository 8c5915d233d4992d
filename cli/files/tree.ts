import {
  createReadStream,
  type Dirent,
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';
import { join, posix } from 'node:path';
import { checkFileSize, HEAD_BYTES, headOf } from './chunks.ts';
import { beginsLikeManifest } from './wanted-kinds.ts';

/** One file of a folder or an archive. */
export interface TreeFile {
  /** Relative, with "/". */
  path: string;
  /** Absent if there is nothing to read, as for a link that leads nowhere. */
  read?(): Promise<Buffer>;
  looksLikeManifest(): Promise<boolean>;
}

/** Chooses among the files of a folder or an archive, by their paths. */
export interface FileChoice {
  /** Gets every path. The other answers are final only after that. */
  notice(path: string): void;
  /** Through links, a folder can have several names. It is listed under this many of them. */
  mostNamesOfFolder: number;
  isVisible(name: string): boolean;
  isWorthEntering(folder: string): boolean;
  isNeeded(path: string): boolean;
  /** For a tar archive, whose files must be kept or dropped as they come. `isCertain` means that no later path can change it. */
  relevanceOf(path: string): Record<'isWanted' | 'isCertain' | 'isListed', boolean>;
}

/** An archive's entry may be called `./a//b/`, or on Windows `a\b`. */
export function treePath(entryName: string): string {
  return entryName
    .split(/[/\\]/)
    .filter((part) => !['', '.', '..'].includes(part))
    .join('/');
}

/** Sorts files as a walk through sorted folders would. The order matters if two files hold the same object. */
export function inWalkOrder(files: TreeFile[]): TreeFile[] {
  return files
    .map((file) => ({ file, key: file.path.replaceAll('/', '\0') }))
    .sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)))
    .map(({ file }) => file);
}

/** The files below a folder, except in those parts of a must-gather that cannot matter. It follows links. */
export function listFolder(top: string, choice: FileChoice): TreeFile[] {
  const files: TreeFile[] = [];
  const visits = new Map<string, number>();
  const unreadable = (path: string): TreeFile => ({ path, looksLikeManifest: async () => false });

  function walk(folder: string, above: string[]): void {
    const realPath = realpathSync(join(top, folder));
    if (above.includes(realPath)) return;
    const count = (visits.get(realPath) ?? 0) + 1;
    visits.set(realPath, count);
    if (count > choice.mostNamesOfFolder) return void files.push(unreadable(folder));
    const entries = readdirSync(realPath, { withFileTypes: true })
      .filter(({ name }) => choice.isVisible(name))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    for (const { name } of entries) choice.notice(posix.join(folder, name));

    for (const entry of entries) {
      const path = posix.join(folder, entry.name);
      const target = followed(entry, join(top, path));
      if (target.isFile()) files.push(fileOnDisk(path, join(top, path)));
      else if (!target.isDirectory()) files.push(unreadable(path));
      else if (choice.isWorthEntering(path)) walk(path, [...above, realPath]);
    }
  }

  walk('', []);
  return files;
}

/** A link that leads nowhere, or round in a circle, stays a link. */
function followed(entry: Dirent, location: string): Dirent | Stats {
  return entry.isSymbolicLink() && existsSync(location) ? statSync(location) : entry;
}

function fileOnDisk(path: string, location: string): TreeFile {
  return {
    path,
    async read() {
      checkFileSize(statSync(location).size, location);
      return readFileSync(location);
    },
    // This is only for a warning, so a file that may not be opened stops nothing.
    looksLikeManifest: () =>
      headOf(createReadStream(location, { end: HEAD_BYTES })).then(beginsLikeManifest, () => false),
  };
}
