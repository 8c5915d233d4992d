import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { decodeText } from '../../shared/data.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { mayConcernNodes } from '../../shared/rollouts/proposal/embedded.ts';
import { type Remark, remark } from '../../shared/rollouts/remark.ts';
import { listed } from '../../shared/text.ts';
import { DATA_FILE } from '../files/layout/place.ts';
import type { OtherFile, Place } from './git-base.ts';
import { BUTANE_FILE } from './read-files.ts';
import { type ReadSide, readSide } from './read-side.ts';
import { KUSTOMIZATION_FILE } from './to-manifest.ts';

// With --base-ref, Git also shows what has changed beside the paths that were named.

const isFile = (path: string): boolean => !!statSync(path, { throwIfNoEntry: false })?.isFile();
const textOf = (path: string): string => (isFile(path) ? decodeText(readFileSync(path)) : '');

/**
 * A shell's pattern cannot name a deleted file, and a folder's new name does not lead to its old one. `own` has
 * `mayBeEmpty` where the base has the same path.
 */
export function deletionsBeside(own: Place[], others: OtherFile[]): Remark[] {
  const folders = own.filter(({ path }) => isFile(path)).map(({ path }) => realpathSync(dirname(path)));
  const hasNewFolder = own.some(({ path, mayBeEmpty }) => !mayBeEmpty && !isFile(path));
  const gone = others
    .filter(({ now }) => (hasNewFolder || folders.includes(dirname(now))) && !existsSync(now))
    .filter(
      ({ now, earlier }) =>
        KUSTOMIZATION_FILE.test(basename(now)) || (DATA_FILE.test(now) && mayConcernNodes(textOf(earlier.path))),
    )
    .map(({ earlier }) => earlier.origin);
  const message = `The change also deletes or moves ${listed(gone, 3)}, which was not checked. Name the whole folder in place of its files, and name a renamed folder by its old name too.`;
  return gone.length > 0 ? [remark('warning', { kind: '', name: '' }, 'InputSkipped', message)] : [];
}

/** Adds to both sides the changed Butane files whose output is in the proposal. An overlay gets those from elsewhere. */
export async function withButaneBeside(
  after: ReadSide,
  before: ReadSide,
  others: OtherFile[],
): Promise<[ReadSide, ReadSide]> {
  const changed = others.filter(
    ({ now, earlier }) => BUTANE_FILE.test(now) && isFile(now) && textOf(now) !== textOf(earlier.path),
  );
  const outputs = after.objects.filter(({ kind }) => kind === 'MachineConfig').map(nameOf);
  const extend = async (side: ReadSide, places: Place[]): Promise<ReadSide> => {
    const { objects } = await readSide(places, {});
    return { ...side, objects: [...side.objects, ...objects.filter((file) => outputs.includes(nameOf(file)))] };
  };
  return [
    await extend(
      after,
      changed.map(({ now }) => ({ path: now, origin: now })),
    ),
    await extend(
      before,
      changed.map(({ earlier }) => earlier),
    ),
  ];
}
