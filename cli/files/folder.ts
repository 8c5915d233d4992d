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
import { HEAD_BYTES, headOf } from './chunks.ts';
import { checkFileSize } from './limits.ts';
import { beginsLikeManifest } from './look-alikes.ts';
import type { FileChoice, TreeFile } from './tree.ts';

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
