import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { DATA_FILE, isGatherRoot, type Place, placeOf } from './layout.ts';
import type { WantedKinds } from './wanted-kinds.ts';

export interface Search {
  files: string[];
  holds: NonNullable<Place['holds']>[];
  /** Whether anything was there that could have mattered. */
  foundAny: boolean;
}

/** The YAML and JSON files below a folder that can matter. A must-gather is recognised at any depth. */
export function searchFolder(folder: string, wanted: WantedKinds): Search {
  const search: Search = { files: [], holds: [], foundAny: false };
  const visited = new Set<string>();

  function walk(path: string, outerRoot: string | undefined): void {
    if (visited.has(realpathSync(path))) return;
    visited.add(realpathSync(path));
    const entries = readdirSync(path, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    const root = isGatherRoot(entries.map(({ name }) => name)) ? path : outerRoot;
    search.foundAny ||= root !== undefined;

    for (const entry of entries) {
      // Archives made on macOS leave a binary "._" twin beside each file.
      if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
      const child = join(path, entry.name);
      const target = entry.isSymbolicLink() ? statSync(child, { throwIfNoEntry: false }) : entry;
      if (!target?.isDirectory() && !(target?.isFile() && DATA_FILE.test(entry.name))) continue;

      const place: Place = root === undefined ? { matters: true } : placeOf(relative(root, child), wanted);
      // One image's folder may hold the must-gather of another cluster, as HyperShift's dumps do.
      const isNested = !place.matters && path === root && target.isDirectory() && isGatherRoot(readdirSync(child));
      if (!place.matters && !isNested) continue;
      // An empty file is a gather that failed, not an empty list.
      if (place.holds && (target.isDirectory() || statSync(child).size > 0)) search.holds.push(place.holds);
      if (target.isDirectory()) walk(child, root);
      else search.files.push(child);
    }
  }

  walk(folder, undefined);
  return { ...search, foundAny: search.foundAny || search.files.length > 0 };
}
