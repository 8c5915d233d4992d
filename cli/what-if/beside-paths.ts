import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { decodeText, distinct } from '../../shared/data.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { mayConcernNodes } from '../../shared/proposals/embedded.ts';
import { BUTANE } from '../../shared/proposals/known-kinds.ts';
import type { Manifest } from '../../shared/proposals/manifest.ts';
import { localNamesOf } from '../../shared/proposals/tool-inputs.ts';
import type { Remark } from '../../shared/rollouts/remark.ts';
import { listed } from '../../shared/text.ts';
import { DATA_FILE } from '../files/layout.ts';
import { skipped } from './account.ts';
import type { OtherFile, Place } from './git-base.ts';
import { BUTANE_FILE, PROGRAM_FILE } from './read-files.ts';
import { type ReadSide, readSide } from './read-side.ts';
import { KUSTOMIZATION_FILE } from './to-manifest.ts';

// With --base-ref, Git also shows what has changed beside the paths that were named.

const isFile = (path: string): boolean => !!statSync(path, { throwIfNoEntry: false })?.isFile();
export const textOf = (path: string): string => (isFile(path) ? decodeText(readFileSync(path)) : '');

/**
 * A shell's pattern cannot name a deleted file or folder, and a folder's new name does not lead to its old one. `own` has
 * `mayBeEmpty` where the base has the same path.
 */
export function deletionsBeside(own: Place[], others: OtherFile[]): Remark[] {
  const folders = own.filter(({ path }) => isFile(path)).map(({ path }) => realpathSync(dirname(path)));
  const hasNewFolder = own.some(({ path, mayBeEmpty }) => !mayBeEmpty && !isFile(path));
  const parents = distinct(own.flatMap(parentOfPlainFolder));
  const gone = others
    .filter(({ now }) => !existsSync(now))
    .filter(
      ({ now }) => hasNewFolder || folders.includes(dirname(now)) || parents.includes(dirname(deletedFolderOf(now))),
    )
    .filter(mayHaveReachedNodes)
    .map(({ earlier }) => earlier.origin);
  const message = `The change also deletes or moves ${listed(gone, 3)}, which was not checked. Name the whole folder in place of its files, and name a deleted or renamed folder by its old name too.`;
  return gone.length > 0 ? [skipped(message)] : [];
}

function mayHaveReachedNodes({ now, earlier }: OtherFile): boolean {
  if (KUSTOMIZATION_FILE.test(basename(now)) || PROGRAM_FILE.test(now)) return true;
  return DATA_FILE.test(now) && mayConcernNodes(textOf(earlier.path));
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
  const butaneIn = async (places: Place[]): Promise<Manifest[]> =>
    (await readSide(places, {})).objects.filter((file) => file.kind === BUTANE.kind && outputs.includes(nameOf(file)));
  const placeNow = ({ now }: OtherFile): Place => ({ path: now, origin: now });
  const kept = others.filter(({ now, earlier }) => isFile(now) && isFile(earlier.path));
  const sources = await butaneIn(kept.filter(mayBeButane).map(placeNow));
  const groups = sources.map((source) => {
    const names = localNamesOf(source);
    return kept.filter(({ now }) => now === source.origin || names.some((name) => now.includes(name)));
  });
  const changed = distinct(groups.filter((group) => group.some(hasChanged)).flat());
  return [
    { ...after, objects: [...after.objects, ...(await butaneIn(changed.map(placeNow)))] },
    { ...before, objects: [...before.objects, ...(await butaneIn(changed.map(({ earlier }) => earlier)))] },
  ];
}

function mayBeButane({ now }: OtherFile): boolean {
  return BUTANE_FILE.test(now) || (DATA_FILE.test(now) && readFileSync(now).includes('variant:'));
}

export function hasChanged({ now, earlier }: OtherFile): boolean {
  const [was, is] = [earlier.path, now].map((path) => (isFile(path) ? readFileSync(path) : undefined));
  return was && is ? !was.equals(is) : was !== is;
}
