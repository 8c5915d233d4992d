import { dirname, normalize, resolve, sep } from 'node:path';
import { grouped, isTree } from '../data.ts';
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
  /** Whether a tool may take values from it, although no document names it. */
  mayHoldValues: boolean;
  /** False if its text names nothing that can change a node. */
  mayConcernNodes: boolean;
}

/** These find their files by an option or by a convention, so any file of values may be one. */
const TAKE_ANY_VALUES = [HELM_CHART.kind, 'PolicyGenTemplate', 'Application', 'ApplicationSet', 'HelmRelease'];
/** With these, a kustomization makes objects that Poolwarden has not seen. */
const MAKES_OBJECTS = ['generators', 'transformers', 'helmCharts', 'helmChartInflationGenerator'];

interface Seen {
  byPath: Map<string, ProposalFile>;
  /** Every file, and every folder that was read whole. */
  paths: Set<string>;
  /** The files that give no objects, by path. */
  others: [string, ProposalFile][];
  /** The objects that matter and that no kustomization lists, by the path of their file. */
  unlisted: [string, Manifest][];
  components: Set<string>;
  reach: Map<Manifest, Set<Manifest>>;
}

/**
 * The objects of the files. A file that a kustomization uses as a patch or as an input gives none, because it is not
 * applied as it stands. Its digest goes into the kustomization instead. `reach` has what each kustomization lists.
 */
export function withToolInputs<File extends ProposalFile>(
  all: File[],
): { files: File[]; objects: Manifest[]; reach: Seen['reach'] } {
  const kustomizations = all.flatMap(({ objects }) => objects).filter(isKustomization);
  const named = (keys: string[]): Set<string> => new Set(kustomizations.flatMap((each) => pathsIn(each, keys)));
  const [listed, inputs] = [named(OBJECT_KEYS), named(INPUT_KEYS)];
  const isInput = (file: File): boolean =>
    inputs.has(pathOf(file)) && !listed.has(pathOf(file)) && !file.objects.some(isToolsOwn);
  const files = all.filter((file) => !isInput(file));
  const objects = files.flatMap((file) => file.objects);
  const seen: Seen = {
    byPath: new Map(all.map((file) => [pathOf(file), file])),
    paths: new Set(all.flatMap(pathsSeenWith)),
    others: all.filter((file) => isInput(file) || file.objects.length === 0).map((file) => [pathOf(file), file]),
    unlisted: objects
      .filter((object) => (isKustomization(object) || knownKindOf(object)) && !listed.has(entryFor(object)))
      .map((object) => [pathOf(object), object]),
    components: named(['components']),
    reach: reachOf(objects),
  };
  return { files, objects: objects.map((object) => withInputs(object, seen)), reach: seen.reach };
}

const isBelow = (path: string, folder: string): boolean =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === sep);
/** A plugin's settings, which may name files in turn. */
const isToolsOwn = ({ kind, apiVersion }: Manifest): boolean => kind === 'PolicyGenerator' || apiVersion === 'builtin';

function withInputs(object: Manifest, seen: Seen): Manifest {
  const inputs = Object.fromEntries(inputsOf(object, seen).map(({ place, digest }) => [place, digest ?? '']));
  const content = Object.keys(inputs).length > 0 ? { ...object.content, inputs } : object.content;
  if (!isKustomization(object) && !isToolsOwn(object)) return { ...object, content };

  const folder = dirname(pathOf(object));
  const lacks = missingFor(object, seen);
  // If it leaves out a file, then what Poolwarden judges is not what the cluster gets.
  const leavesOut =
    isKustomization(object) && seen.unlisted.some(([path, other]) => other !== object && isBelow(path, folder));
  if (lacks || leavesOut) return { ...object, lacks, content: { ...content, listsOtherFiles: true } };
  return { ...object, content: isFarFromNodes(object, seen) ? { resources: content.resources } : content };
}

function missingFor(object: Manifest, { paths }: Seen): string | undefined {
  const folder = dirname(pathOf(object));
  return namesIn(object, [...OBJECT_KEYS, ...INPUT_KEYS]).find((name) => !paths.has(resolve(folder, name)));
}

/** What a Butane file reads. The names are relative to a folder that only the command line of Butane gives. */
export function localNamesOf(butane: Manifest): string[] {
  return namesIn(butane, ['local', 'contents_local', 'ssh_authorized_keys_local']).map(normalize);
}

function inputsOf(object: Manifest, { byPath, others }: Seen): ProposalFile[] {
  if (object.kind === BUTANE.kind) {
    const names = localNamesOf(object);
    return [...byPath.values()].filter(({ origin }) => names.some((name) => origin.includes(name)));
  }
  if (TAKE_ANY_VALUES.includes(object.kind) && knownKindOf(object)) {
    const chart = object.kind === HELM_CHART.kind ? dirname(pathOf(object)) : undefined;
    return others.flatMap(([path, file]) => (file.mayHoldValues || (chart && isBelow(path, chart)) ? file : []));
  }
  if (!isKustomization(object) && !isToolsOwn(object)) return [];
  const files = new Set(pathsIn(object, OBJECT_KEYS));
  const trees = pathsIn(object, INPUT_KEYS);
  return others.flatMap(([path, file]) => (files.has(path) || trees.some((tree) => isBelow(path, tree)) ? file : []));
}

/** Whether a kustomization, with all that it lists and reads, is only about applications. */
function isFarFromNodes(kustomization: Manifest, seen: Seen): boolean {
  const reached = [...(seen.reach.get(kustomization) ?? [])];
  const isPlain = (object: Manifest): boolean => {
    if (!isKustomization(object)) return !knownKindOf(object);
    const files = [seen.byPath.get(pathOf(object)), ...inputsOf(object, seen)];
    const makesObjects = MAKES_OBJECTS.some((key) => key in object.content);
    return !makesObjects && !missingFor(object, seen) && files.every((file) => file?.mayConcernNodes === false);
  };
  // A component also rewrites the objects of the kustomization that uses it.
  return (
    reached.length > 0 && !seen.components.has(entryFor(kustomization)) && [kustomization, ...reached].every(isPlain)
  );
}

function pathsSeenWith(file: ProposalFile): string[] {
  const paths = [pathOf(file)];
  // A kustomization stands for its folder, and is itself checked for what it names.
  const top = resolve(file.top ?? (file.objects.some(isKustomization) ? dirname(file.origin) : file.origin));
  for (let path = pathOf(file); path !== top && path !== dirname(path); path = dirname(path)) paths.push(dirname(path));
  return paths;
}

/** The keys under which a kustomization or a PolicyGenerator names whole objects, and those for other files. */
const OBJECT_KEYS = ['resources', 'bases', 'components'];
const INPUT_KEYS = [
  ...['path', 'patches', 'patchesStrategicMerge', 'files', 'envs', 'env', 'generators', 'transformers', 'validators'],
  ...['configurations', 'crds', 'valuesFile', 'additionalValuesFiles', 'chartHome'],
];

export function isKustomization({ kind, apiVersion }: Manifest): boolean {
  return kind === KUSTOMIZATION.kind && apiVersion === KUSTOMIZATION.apiVersion;
}

function pathOf({ origin = '' }: { origin?: string }): string {
  return resolve(origin);
}

/** How a kustomization lists this object: by its file, or by its folder if it is a kustomization too. */
function entryFor(object: Manifest): string {
  return isKustomization(object) ? dirname(pathOf(object)) : pathOf(object);
}

/** The texts that an object has under these keys, at any depth. */
function namesIn(object: Manifest, keys: string[]): string[] {
  // These hold patches and the paths of fields, and no names of files.
  const skipped = isKustomization(object) ? ['labels', 'valuesInline'] : ['patches', 'fieldSpecs'];
  function find(value: unknown, key: string): string[] {
    if (skipped.includes(key)) return [];
    if (Array.isArray(value)) return value.flatMap((item) => find(item, key));
    if (isTree(value)) return Object.entries(value).flatMap(([name, field]) => find(field, name));
    const isName = typeof value === 'string' && keys.includes(key) && !value.includes('\n');
    return isName ? [key === 'files' ? value.replace(/^[^=]*=/, '') : value] : [];
  }
  return find(object.content, '');
}

function pathsIn(object: Manifest, keys: string[]): string[] {
  return namesIn(object, keys).map((name) => resolve(dirname(pathOf(object)), name));
}

/** For each kustomization, all that it lists, also through other kustomizations. */
function reachOf(objects: Manifest[]): Map<Manifest, Set<Manifest>> {
  const byEntry = grouped(objects, entryFor);
  const kustomizations = objects.filter(isKustomization);
  const listedBy = new Map(
    kustomizations.map((each) => [each, pathsIn(each, OBJECT_KEYS).flatMap((path) => byEntry.get(path) ?? [])]),
  );
  return new Map(
    kustomizations.map((each) => {
      const reached = new Set(listedBy.get(each));
      // A loop over a Set also visits what is added on the way.
      for (const object of reached) for (const next of listedBy.get(object) ?? []) reached.add(next);
      return [each, reached];
    }),
  );
}
