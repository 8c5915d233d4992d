import { createReadStream, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { HEAD_BYTES, headOf } from './chunks.ts';
import { checkFileSize } from './limits.ts';
import { beginsLikeManifest } from './look-alikes.ts';
import type { FileChoice, TreeFile } from './tree.ts';

/** The files below a folder, except in those parts of a must-gather that cannot matter. It follows links. */
export function listFolder(top: string, choice: FileChoice): TreeFile[] {
  const files: TreeFile[] = [];
  const visited = new Set<string>();

  function walk(folder: string): void {
    const realPath = realpathSync(join(top, folder));
    if (visited.has(realPath)) return;
    visited.add(realPath);
    const entries = readdirSync(realPath, { withFileTypes: true })
      .filter(({ name }) => choice.isVisible(name))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    for (const { name } of entries) choice.notice(posix.join(folder, name));

    for (const entry of entries) {
      const path = posix.join(folder, entry.name);
      const target = entry.isSymbolicLink() ? statSync(join(top, path), { throwIfNoEntry: false }) : entry;
      if (target?.isFile()) files.push(fileOnDisk(path, join(top, path)));
      else if (!target?.isDirectory()) files.push({ path, looksLikeManifest: async () => false });
      else if (choice.isWorthEntering(path)) walk(path);
    }
  }

  walk('');
  return files;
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
