import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { decodeText, distinct } from '../../shared/data.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { mayConcernNodes } from '../../shared/proposals/embedded.ts';
import { BUTANE } from '../../shared/proposals/known-kinds.ts';
import type { Manifest } from '../../shared/proposals/manifest.ts';
import { localNamesOf } from '../../shared/proposals/tool-inputs.ts';
import type { Remark } from '../../shared/rollouts/remark.ts';
import { listed } from '../../shared/text.ts';
import { DATA_FILE } from '../files/layout.ts';
import { firstFew } from '../files/warnings.ts';
import { sameIn, skipped } from './account.ts';
import { BUTANE_FILE, JSONNET_FILE, KUSTOMIZATION_FILE, PROGRAM_FILE } from './file-names.ts';
import { type ChangedSubmodule, isInside, type OtherFile, type Place } from './git-base.ts';
import { isLarge, Untouched } from './large-files.ts';
import { readOverlay } from './overlays/read.ts';
import { isHiddenPath, type ReadFile, type ReadSide, readSide } from './read-files.ts';

// With --base-ref, Git also shows what has changed beside the paths that were named.

const isFile = (path: string): boolean => !!statSync(path, { throwIfNoEntry: false })?.isFile();
const textOf = (path: string): string => (isFile(path) ? decodeText(readFileSync(path)) : '');

/**
 * A shell's pattern cannot name a deleted file or folder, and a folder's new name does not lead to its old one. `own` has
 * `mayBeEmpty` where the base has the same path.
 */
export function deletionsBeside(own: Place[], others: OtherFile[]): Remark[] {
  const folders = own.filter(({ path }) => isFile(path)).map(({ path }) => realpathSync(dirname(path)));
  const hasNewFolder = own.some(({ path, mayBeEmpty }) => !mayBeEmpty && !isFile(path));
  const parents = distinct(own.flatMap(parentOfPlainFolder));
  const gone = others
    .filter(({ now, hasChanged }) => hasChanged && !existsSync(now))
    .filter(
      ({ now }) => hasNewFolder || folders.includes(dirname(now)) || parents.includes(dirname(deletedFolderOf(now))),
    )
    .filter(mayHaveReachedNodes)
    .map(({ earlier }) => earlier.origin);
  return gone.length > 0 ? [skipped(describeDeletions(gone))] : [];
}

function mayHaveReachedNodes({ now, earlier }: OtherFile): boolean {
  if (!isFile(earlier.path)) return false;
  if (!KUSTOMIZATION_FILE.test(basename(now)))
    return PROGRAM_FILE.test(now) || (DATA_FILE.test(now) && mayConcernNodes(textOf(earlier.path)));
  const { parts, missing, finder } = readOverlay(dirname(earlier.path), { untouched: new Untouched() });
  return parts.length + missing.length > 0 || [...finder.realPaths].some((path) => mayConcernNodes(textOf(path)));
}

/** A folder with a kustomization is whole by itself, and those beside it are usually for other clusters. */
function parentOfPlainFolder({ path }: Place): string[] {
  const folder = isFile(path) ? dirname(path) : path;
  const isPlain = existsSync(folder) && !readdirSync(folder).some((name) => KUSTOMIZATION_FILE.test(name));
  return isPlain ? [dirname(realpathSync(folder))] : [];
}

/** The topmost folder that went with a deleted file. Empty if the file's own folder is still there. */
function deletedFolderOf(path: string): string {
  const folder = dirname(path);
  return existsSync(folder) ? '' : deletedFolderOf(folder) || folder;
}

/**
 * Adds to both sides the Butane files whose output is in the proposal, if they or the files that they read have changed.
 * An overlay gets such output from elsewhere.
 */
export async function withButaneBeside(
  after: ReadSide,
  before: ReadSide,
  others: OtherFile[],
): Promise<[ReadSide, ReadSide]> {
  const outputs = after.objects.filter(({ kind }) => kind === 'MachineConfig').map(nameOf);
  if (outputs.length === 0) return [after, before];
  const butaneIn = async (places: Place[]): Promise<Manifest[]> =>
    (await readSide(places, {})).objects.filter((file) => file.kind === BUTANE.kind && outputs.includes(nameOf(file)));
  const placeNow = ({ now }: OtherFile): Place => ({ path: now, origin: now });
  const kept = others.filter(({ now, earlier }) => isFile(now) && isFile(earlier.path));
  const sources = await butaneIn(kept.filter(mayBeButane).map(placeNow));
  const groups = sources.map((source) => {
    const names = localNamesOf(source);
    return kept.filter(({ now }) => now === source.origin || names.some((name) => now.includes(name)));
  });
  const changed = distinct(groups.filter((group) => group.some(({ hasChanged }) => hasChanged)).flat());
  return [
    { ...after, objects: [...after.objects, ...(await butaneIn(changed.map(placeNow)))] },
    { ...before, objects: [...before.objects, ...(await butaneIn(changed.map(({ earlier }) => earlier)))] },
  ];
}

function mayBeButane({ now }: OtherFile): boolean {
  return BUTANE_FILE.test(now) || (DATA_FILE.test(now) && !isLarge(now) && readFileSync(now).includes('variant:'));
}

// A submodule that is not checked out is an empty folder, which looks like one with nothing for the nodes.

const UPDATE = 'Run git submodule update --init --recursive, and ask again.';
const PROBLEMS: Record<ChangedSubmodule['problem'], string> = {
  'not checked out': `is not checked out. ${UPDATE} If the change removes it, give its earlier files with --base.`,
  'at another commit': `is checked out at another commit than the change records. ${UPDATE}`,
  'without its earlier commit': 'lacks the commit that the base records. Fetch its whole history, and ask again.',
};

export function describeSubmodule({ path, problem }: ChangedSubmodule): string {
  return `The submodule ${path} has changed, but was not compared, because it ${PROBLEMS[problem]}`;
}

/** With --base-ref: the changed submodules that could not be read, and that the proposal may reach. */
export function unreadSubmodules(submodules: ChangedSubmodule[], sides: ReadSide[]): Remark[] {
  if (submodules.length === 0) return [];
  const reached = reachedFrom(sides);
  const mayImport = sides.some(
    ({ files, overlays }) =>
      files.some(({ place }) => JSONNET_FILE.test(place)) ||
      overlays.some((each) => each.failure || each.leftOut.length > 0),
  );
  // A whole build shows that it needs no empty folder, but not that each is at the right commit.
  const matters = ({ problem, folders }: ChangedSubmodule): boolean =>
    mayImport ||
    problem === 'at another commit' ||
    reached.some((path) => folders.some((folder) => isInside(path, folder)));
  return submodules.filter(matters).map(describeSubmodule).map(skipped);
}

/** Without Git, nothing shows whether a submodule that is not checked out has changed. */
export function emptySubmodules(sides: ReadSide[]): Remark[] {
  return reachedFrom(sides)
    .filter((path) => statSync(path).isDirectory() && readdirSync(path).length === 0 && isSubmodule(path))
    .map((path) => skipped(`The submodule ${path} was not read, because it is not checked out. ${UPDATE}`));
}

function isSubmodule(path: string, top = dirname(path)): boolean {
  const list = join(top, '.gitmodules');
  const names = existsSync(list) ? [...readFileSync(list, 'utf8').matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm)] : [];
  if (names.some(([, name = '']) => resolve(top, name) === path)) return true;
  return top !== dirname(top) && isSubmodule(path, dirname(top));
}

/** The real paths of what was read as it is, with every folder in it and all that its links lead to. */
function reachedFrom(sides: ReadSide[]): string[] {
  const reached = new Set<string>();
  const add = (path: string): unknown => existsSync(path) && reached.add(realpathSync(path));
  for (const path of sides.flatMap(({ unbuilt }) => unbuilt)) add(path);
  // A loop over a Set also visits what is added on the way.
  for (const path of reached)
    for (const entry of statSync(path).isDirectory() ? readdirSync(path, { withFileTypes: true }) : [])
      if (!entry.isFile() && entry.name !== '.git') add(join(path, entry.name));
  return [...reached];
}

/** It pins the libraries that are installed, and so are not in Git. */
const LOCK_FILE = 'jsonnetfile.lock.json';
const IMPORT = /\bimport(?:str|bin)?\s*@?["']([^"'\n]+)["']/g;

interface Importable {
  path: string;
  text(): string;
  hasChanged: boolean;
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
    path: resolve(file.location ?? file.origin),
    text: () => decodeText(file.bytes ?? Buffer.alloc(0)),
    hasChanged: !isSame(file),
  });
  const outside = (others ?? []).map(
    (file): Importable => ({ path: file.now, text: () => textOf(file.now), hasChanged: file.hasChanged }),
  );
  const byPath = new Map([...proposed.map(importable), ...outside].map((file) => [file.path, file]));
  const endingIn = (name: string): Importable[] => [...byPath.values()].filter(({ path }) => path.endsWith(`/${name}`));

  /** What is not beside the importer is on a search path, which only the command line of the tool gives. */
  function find(name: string, importer: Importable): Importable[] {
    const beside = byPath.get(resolve(dirname(importer.path), name));
    const found = beside ? [beside] : endingIn(name.replace(/^(\.\.?\/)+/, ''));
    if (found.length > 0) return found;
    return others ? endingIn(LOCK_FILE) : [{ path: name, text: () => '', hasChanged: true }];
  }

  // The programs share this set, so that each library is followed once.
  const seen = new Set<Importable>();
  function changedImportOf(importer: Importable): Importable | undefined {
    for (const file of [...importer.text().matchAll(IMPORT)].flatMap(([, name = '']) => find(name, importer))) {
      if (seen.has(file)) continue;
      seen.add(file);
      const changed = file.hasChanged ? file : changedImportOf(file);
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

function describeDeletions(gone: string[]): string {
  return (
    `The change also deletes or moves ${listed(gone, 3)}, which was not checked. ` +
    'Name the whole folder in place of its files, and name a deleted or renamed folder by its old name too.'
  );
}
