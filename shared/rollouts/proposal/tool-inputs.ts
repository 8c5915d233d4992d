import { dirname, resolve, sep } from 'node:path';
import { isTree } from '../../json-tree.ts';
import { BUTANE, HELM_CHART, KUSTOMIZATION, knownKindOf } from './known-kinds.ts';
import type { Manifest } from './manifest.ts';

// Some documents tell a tool to read other files. Such a document has changed if one of those files has.

/** One file of a proposal or of its base. */
export interface ProposalFile {
  origin: string;
  /** Its path inside the folder that was named. It finds the file's earlier version in the base. */
  place: string;
  /** The folder that was named, and so was read whole. Undefined for a file that was named itself. */
  top?: string;
  /** Of its bytes. Undefined if they could not be read. */
  digest?: string;
  objects: Manifest[];
  isProse: boolean;
}

/** The keys under which a kustomization or a PolicyGenerator names whole objects, and other files. */
const OBJECT_KEYS = ['resources', 'bases', 'components'];
const INPUT_KEYS = [
  ...['path', 'patches', 'patchesStrategicMerge', 'files', 'envs', 'env', 'generators', 'transformers', 'validators'],
  ...['configurations', 'crds', 'valuesFile', 'additionalValuesFiles', 'chartHome'],
];

/**
 * The objects of the files. A file that a kustomization uses as a patch or as an input gives none, because it is not
 * applied as it stands. Its digest goes into the kustomization instead.
 */
export function withToolInputs<File extends ProposalFile>(all: File[]): { files: File[]; objects: Manifest[] } {
  const kustomizations = all.flatMap(({ objects }) => objects).filter(isKustomization);
  const listed = new Set(kustomizations.flatMap((each) => pathsIn(each, OBJECT_KEYS)));
  const inputs = new Set(kustomizations.flatMap((each) => pathsIn(each, INPUT_KEYS)));
  const isInput = (file: File): boolean =>
    inputs.has(pathOf(file)) && !listed.has(pathOf(file)) && !file.objects.some(isToolsOwn);
  const files = all.filter((file) => !isInput(file));
  const seen: Seen = {
    listed,
    paths: new Set(all.flatMap(pathsSeenWith)),
    withObjects: files.filter(({ objects }) => objects.length > 0),
    others: all.filter((file) => isInput(file) || file.objects.length === 0),
  };
  return { files, objects: files.flatMap(({ objects }) => objects).map((object) => withInputs(object, seen)) };
}

interface Seen {
  /** What the kustomizations list as whole objects. */
  listed: Set<string>;
  /** Every file, and every folder that was read whole. */
  paths: Set<string>;
  withObjects: ProposalFile[];
  others: ProposalFile[];
}

const pathOf = ({ origin = '' }: { origin?: string }): string => resolve(origin);
const isBelow = (path: string, folder: string): boolean => `${path}${sep}`.startsWith(`${folder}${sep}`);
const isKustomization = ({ kind, apiVersion }: Manifest): boolean =>
  kind === KUSTOMIZATION.kind && apiVersion === KUSTOMIZATION.apiVersion;
/** A plugin's settings, which may name files in turn. */
const isToolsOwn = ({ kind, apiVersion }: Manifest): boolean => kind === 'PolicyGenerator' || apiVersion === 'builtin';

function withInputs(object: Manifest, seen: Seen): Manifest {
  const having = (files: ProposalFile[]): Manifest => {
    const inputs = files.map(({ place, digest }) => `${place} ${digest}`);
    return inputs.length > 0 ? { ...object, content: { ...object.content, inputs } } : object;
  };
  if (readsAnyFile(object)) return having(seen.others.filter(({ isProse }) => !isProse));
  if (!isKustomization(object) && !isToolsOwn(object)) return object;

  const named = pathsIn(object, [...OBJECT_KEYS, ...INPUT_KEYS]);
  const lacks = named.find((path) => !seen.paths.has(path));
  const folders = pathsIn(object, isKustomization(object) ? INPUT_KEYS : ['path']);
  const isNamed = (file: ProposalFile): boolean =>
    named.includes(pathOf(file)) || folders.some((folder) => isBelow(pathOf(file), folder));
  const { content } = having(seen.others.filter(isNamed));
  const isExact = !lacks && !(isKustomization(object) && leavesOutAFile(object, seen));
  return { ...object, lacks, content: isExact ? content : { ...content, listsOtherFiles: true } };
}

/** These tools find their files by an option or by a convention, so any file without objects may be one. */
function readsAnyFile({ kind, content }: Manifest): boolean {
  if (kind === BUTANE.kind) return /local":/.test(JSON.stringify(content));
  return kind === HELM_CHART.kind || kind === 'PolicyGenTemplate';
}

/** Then what Poolwarden judges is not what the cluster gets. */
function leavesOutAFile(kustomization: Manifest, { withObjects, listed }: Seen): boolean {
  const isLeftOut = (object: Manifest): boolean =>
    isKustomization(object)
      ? object !== kustomization && !listed.has(dirname(pathOf(object)))
      : !!knownKindOf(object) && !listed.has(pathOf(object));
  const folder = dirname(pathOf(kustomization));
  return withObjects.some((file) => isBelow(pathOf(file), folder) && file.objects.some(isLeftOut));
}

function pathsIn(object: Manifest, keys: string[]): string[] {
  // These hold patches and the paths of fields, and no names of files.
  const skipped = isKustomization(object) ? ['labels', 'valuesInline'] : ['patches', 'fieldSpecs'];
  function find(value: unknown, key: string): string[] {
    if (skipped.includes(key)) return [];
    if (Array.isArray(value)) return value.flatMap((item) => find(item, key));
    if (isTree(value)) return Object.entries(value).flatMap(([name, field]) => find(field, name));
    const isPath = typeof value === 'string' && keys.includes(key) && !value.includes('\n');
    return isPath ? [key === 'files' ? value.replace(/^[^=]*=/, '') : value] : [];
  }
  return find(object.content, '').map((path) => resolve(dirname(pathOf(object)), path));
}

function pathsSeenWith(file: ProposalFile): string[] {
  const paths = [pathOf(file)];
  // A kustomization stands for its folder, and is itself checked for what it names.
  const top = resolve(file.top ?? (file.objects.some(isKustomization) ? dirname(file.origin) : file.origin));
  for (let path = pathOf(file); path !== top && path !== dirname(path); path = dirname(path)) paths.push(dirname(path));
  return paths;
}
