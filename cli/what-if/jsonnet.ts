import { dirname, resolve } from 'node:path';
import { decodeText } from '../../shared/data.ts';
import type { Remark } from '../../shared/rollouts/remark.ts';
import { firstFew } from '../files/warnings.ts';
import { sameIn, skipped } from './account.ts';
import { hasChanged, textOf } from './beside-paths.ts';
import type { OtherFile } from './git-base.ts';
import { isHiddenPath, JSONNET_FILE, type ReadFile } from './read-files.ts';

/** It pins the libraries that are installed, and so are not in Git. */
const LOCK_FILE = 'jsonnetfile.lock.json';
const IMPORT = /\bimport(?:str|bin)?\s*@?["']([^"'\n]+)["']/g;

interface Importable {
  path: string;
  text(): string;
  hasChanged(): boolean;
}

/**
 * A Jsonnet file that is the same in the base still makes other objects if a file that it imports has changed. `others`
 * is undefined without Git, and then any file outside the proposal may have changed.
 */
export function changedImports(proposed: ReadFile[], base: ReadFile[], others: OtherFile[] | undefined): Remark[] {
  const programs = proposed.filter(({ place }) => JSONNET_FILE.test(place) && !isHiddenPath(place));
  if (programs.length === 0) return [];
  const isSame = sameIn(proposed, base);
  const importable = (file: ReadFile): Importable => ({
    path: resolve(file.origin),
    text: () => decodeText(file.bytes ?? Buffer.alloc(0)),
    hasChanged: () => !isSame(file),
  });
  const outside = (others ?? []).map(
    (file): Importable => ({ path: file.now, text: () => textOf(file.now), hasChanged: () => hasChanged(file) }),
  );
  const byPath = new Map([...proposed.map(importable), ...outside].map((file) => [file.path, file]));
  const endingIn = (name: string): Importable[] => [...byPath.values()].filter(({ path }) => path.endsWith(`/${name}`));

  /** What is not beside the importer is on a search path, which only the command line of the tool gives. */
  function find(name: string, importer: Importable): Importable[] {
    const beside = byPath.get(resolve(dirname(importer.path), name));
    const found = beside ? [beside] : endingIn(name.replace(/^(\.\.?\/)+/, ''));
    if (found.length > 0) return found;
    return others ? endingIn(LOCK_FILE) : [{ path: name, text: () => '', hasChanged: () => true }];
  }

  // The programs share this set, so that each library is followed once.
  const seen = new Set<Importable>();
  function changedImportOf(importer: Importable): Importable | undefined {
    for (const file of [...importer.text().matchAll(IMPORT)].flatMap(([, name = '']) => find(name, importer))) {
      if (seen.has(file)) continue;
      seen.add(file);
      const changed = file.hasChanged() ? file : changedImportOf(file);
      if (changed) return changed;
    }
    return undefined;
  }

  const messages = programs.filter(isSame).flatMap((program) => {
    const changed = changedImportOf(importable(program));
    const problem = `${program.origin} imports ${changed?.path}, which has changed or was not given.`;
    return changed ? `${problem} Give what-if the objects that are made from it.` : [];
  });
  return firstFew(messages).map(skipped);
}
