import { isTree } from '../json-tree.ts';
import type { IgnitionEntry } from '../openshift/ignition.ts';
import { isRedacted } from '../openshift/machine-configs.ts';

const UNIT_FOLDER = '/etc/systemd/system';

export type FileFlaw = 'no contents' | 'also written by a unit' | 'owner by both id and name';

/** What makes a merged config invalid, although each of its sources is valid. */
export function invalidFiles(files: IgnitionEntry[], units: IgnitionEntry[]): { path: string; flaw: FileFlaw }[] {
  const unitPaths = new Set(units.flatMap(pathsOf));
  return files.flatMap((file) => {
    const path = String(file.path);
    const hasSource = isRedacted(file) || (isTree(file.contents) && file.contents.source !== undefined);
    const flaws: (FileFlaw | false)[] = [
      !hasSource && file.overwrite !== false && 'no contents',
      unitPaths.has(path) && 'also written by a unit',
      hasTwoOwners(file) && 'owner by both id and name',
    ];
    return flaws.flatMap((flaw) => (flaw ? { path, flaw } : []));
  });
}

export function hasTwoOwners({ user, group }: IgnitionEntry): boolean {
  return [user, group].some((owner) => isTree(owner) && typeof owner.id === 'number' && owner.name);
}

function pathsOf({ name, contents, dropins }: IgnitionEntry): string[] {
  const withText = (Array.isArray(dropins) ? dropins : []).filter(isTree).filter((dropIn) => dropIn.contents);
  return [
    ...(contents ? [`${UNIT_FOLDER}/${name}`] : []),
    ...withText.map((dropIn) => `${UNIT_FOLDER}/${name}.d/${dropIn.name}`),
  ];
}
