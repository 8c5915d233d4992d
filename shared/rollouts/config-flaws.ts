import { isTree } from '../data.ts';
import type { IgnitionEntry } from '../openshift/ignition.ts';
import { type IgnitionFile, isBrokenGzip, isRedacted, type MachineConfig } from '../openshift/machine-configs.ts';
import { extensionsOf } from '../openshift/release-table.ts';
import { clip, listed } from '../text.ts';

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

// What renders, and what a node decides to apply, but then fails on. By that time the node may have been drained.

export function whyUndecodable({ path, contents }: IgnitionFile): string[] {
  const { source, compression } = contents ?? {};
  if (typeof source !== 'string') return [];
  if (!source.startsWith('data:')) return [`${path} (source is not a data URL)`];
  return compression === 'gzip' && isBrokenGzip(source) ? [`${path} (marked as gzip, but is not)`] : [];
}

export function unknownExtensionsIn(config: MachineConfig): string[] {
  const known = extensionsOf(config);
  const unknown = config.spec.extensions.filter((name) => known && !known.includes(name));
  return unknown.map((name) => `extension ${clip(name, 60)} (unknown)`);
}

/** `/usr/local` is a link into `/var`. The other folders named here are links into `/usr`. */
export function isReadOnly(path: string): boolean {
  return /^\/(usr\/(?!local\/)|s?bin\/|lib(64)?\/)/.test(path);
}

export function describeReadOnly(paths: string[]): string {
  const shown = paths.map((path) => clip(path, 160));
  return (
    `A node cannot write ${listed(shown, 3)}, because that part of its file system is read-only. ` +
    'The first node that tries becomes Degraded, after its drain. Use a path below /etc, /var, /usr/local or /opt.'
  );
}
