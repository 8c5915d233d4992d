import { compact, grouped, isTree, type Tree } from '../../data.ts';
import { type FileEntry, filesOf, type IgnitionConfig } from './ignition-schema.ts';
import type { ReleaseRules } from './release-rules.ts';

const CONCATENATED = ['append', 'options', 'mountOptions', 'openOptions'];
/** The field that identifies an entry of a list, where it is not `name`. */
const KEY_FIELDS: Record<string, string> = {
  files: 'path',
  directories: 'path',
  links: 'path',
  disks: 'device',
  filesystems: 'device',
  tang: 'url',
  merge: 'source',
  certificateAuthorities: 'source',
};
const SHARING_PATHS = ['files', 'directories', 'links'] as const;

/** Merges configs that are in merge order, field by field: one file may have its mode and its contents from two. */
export function mergeIgnition(configs: IgnitionConfig[], rules: ReleaseRules): IgnitionConfig {
  const merged: IgnitionConfig = mergeTrees(withoutEvicted(configs));
  const lastToName = new Map(configs.flatMap(filesOf).map((file) => [file.path, file]));
  const finished = (file: FileEntry): FileEntry => {
    const compression = rules.inheritsCompression
      ? file.contents?.compression
      : lastToName.get(file.path)?.contents?.compression || undefined;
    return { ...file, overwrite: file.overwrite ?? true, contents: { ...file.contents, compression } };
  };
  return compact({
    ...merged,
    ignition: { ...merged.ignition, version: rules.ignitionVersion },
    storage: { ...merged.storage, files: filesOf(merged).map(finished) },
  }) as IgnitionConfig;
}

/** A path is a file, a directory or a link. A later entry of another kind takes the place of all earlier ones. */
function withoutEvicted(configs: IgnitionConfig[]): Tree[] {
  const laterKind = new Map<string, string>();
  const survives = (kind: string, path: string): boolean => {
    const isEvicted = (laterKind.get(path) ?? kind) !== kind;
    laterKind.set(path, isEvicted ? 'evicted' : kind);
    return !isEvicted;
  };
  const survivorsOf = ({ storage }: IgnitionConfig): Tree =>
    Object.fromEntries(
      SHARING_PATHS.map((kind) => [kind, storage?.[kind]?.filter(({ path }) => survives(kind, path))]),
    );
  return configs
    .toReversed()
    .map((config) => ({ ...config, storage: { ...config.storage, ...survivorsOf(config) } }))
    .reverse();
}

function mergeTrees(trees: Tree[]): Tree {
  const fields = grouped(
    trees.flatMap((tree) => Object.entries(tree).filter(([, value]) => value !== undefined)),
    ([name]) => name,
  );
  return Object.fromEntries(
    [...fields].map(([name, given]) => [
      name,
      mergeValues(
        name,
        given.map(([, value]) => value),
      ),
    ]),
  );
}

function mergeValues(field: string, values: unknown[]): unknown {
  const last = values.at(-1);
  if (isTree(last)) return values.length === 1 ? last : mergeTrees(values.filter(isTree));
  if (!Array.isArray(last)) return last;
  const entries = values.flat();
  if (CONCATENATED.includes(field)) return entries;
  return [...grouped(entries, (entry) => keyOf(field, entry)).values()].map((same) => mergeValues('', same));
}

function keyOf(list: string, entry: unknown): unknown {
  if (!isTree(entry)) return entry;
  return list === 'partitions' ? entry.number || entry.label : entry[KEY_FIELDS[list] ?? 'name'];
}
