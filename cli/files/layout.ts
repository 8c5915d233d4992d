import { Pods } from '../../shared/openshift/core.ts';
import { groupOf, type Resource } from '../../shared/openshift/meta.ts';
import type { FileChoice } from './tree.ts';
import type { WantedKinds } from './wanted-kinds.ts';

export const DATA_FILE = /\.(ya?ml|json)$/i;

/**
 * A list or a folder that should hold every object of a kind in one namespace, or in all of them if `namespace` is "".
 */
export interface Collection {
  resource: Resource;
  namespace: string;
  /** False for a list in one file. */
  isFolder: boolean;
}

/** What a path says of a file that can matter. */
export interface Place {
  /** Set also for a file whose name shows that it cannot be read, as that leaves a gap in the collection. */
  collection?: Collection;
  /** The kind of an object in the file that does not name its own. */
  impliedKind?: Resource;
}

/** Archives made on macOS leave a binary "._" twin beside each file, which this skips too. */
export function isHidden(name: string): boolean {
  return name.startsWith('.') || name === 'node_modules';
}

/**
 * Tells from the paths in a folder or an archive which files to read. A *root* is the top of a must-gather or of an
 * Insights archive, at any depth. Below a root only some files matter, and elsewhere every YAML and JSON file does.
 * Paths are relative and use "/". An answer is final once `notice` has had every path, in any order.
 */
export class Layout implements FileChoice {
  readonly mostNamesOfFolder = 1;
  private readonly wanted: WantedKinds;
  private readonly roots = new Set<string>();
  /** A `namespaces` folder and a `timestamp` file mark a root only together. These are the ones seen so far. */
  private readonly halfSigns = new Set<string>();

  constructor(wanted: WantedKinds) {
    this.wanted = wanted;
  }

  get hasRoot(): boolean {
    return this.roots.size > 0;
  }

  notice(path: string): void {
    const parts = path.split('/');
    for (const [index, name] of parts.entries()) {
      const isMarker = index === parts.length - 2 && INSIGHTS_MARKERS.includes(`${name}/${parts.at(-1)}`);
      if (!isMarker && ![CLUSTER_SCOPED, NAMESPACES, 'timestamp'].includes(name)) continue;
      const folder = parts.slice(0, index).join('/');
      // A folder called namespaces is not enough, because many Git repositories have one.
      const hasOtherSign = this.halfSigns.has(`${folder}/${name === NAMESPACES ? 'timestamp' : NAMESPACES}`);
      if (isMarker || name === CLUSTER_SCOPED || hasOtherSign) this.roots.add(folder);
      else this.halfSigns.add(`${folder}/${name}`);
    }
  }

  /** Undefined for a file that cannot matter. */
  placeOf(path: string): Place | undefined {
    const { parts, isBelowRoot } = this.locate(path);
    if (isBelowRoot) return this.placeBelowRoot(parts);
    if (parts.some(isHidden) || !DATA_FILE.test(path)) return undefined;
    const inInsights = path.endsWith('.json') ? parts.slice(parts.lastIndexOf(INSIGHTS_TOP)) : [];
    return { impliedKind: placeInInsights(inInsights, this.wanted)?.impliedKind };
  }

  isVisible(name: string): boolean {
    return !isHidden(name);
  }

  isNeeded(path: string): boolean {
    return this.placeOf(path) !== undefined;
  }

  relevanceOf(path: string): ReturnType<FileChoice['relevanceOf']> {
    const isCertain = this.hasPlaceBelowAnyRoot(path);
    const isWanted = DATA_FILE.test(path) && (isCertain || this.isNeeded(path));
    return { isWanted, isCertain, isListed: isCertain || this.isInPlainSight(path) };
  }

  /** Whether a file would matter below some root, even one that has not been noticed yet. */
  private hasPlaceBelowAnyRoot(path: string): boolean {
    const parts = path.split('/');
    const tops = [CLUSTER_SCOPED, NAMESPACES, INSIGHTS_TOP];
    return parts.some((name, index) => tops.includes(name) && this.placeBelowRoot(parts.slice(index)) !== undefined);
  }

  /** Whether a person may have put the file there to be read: outside any root, or at the top of one. */
  isInPlainSight(path: string): boolean {
    const { parts, isBelowRoot } = this.locate(path);
    return !parts.some(isHidden) && (!isBelowRoot || parts.length === 1);
  }

  /** False for the folders of a must-gather that hold other kinds, or other namespaces. */
  isWorthEntering(folder: string): boolean {
    const { parts, isBelowRoot } = this.locate(folder);
    if (!isBelowRoot || ![CLUSTER_SCOPED, NAMESPACES].includes(parts[0] ?? '')) return true;
    return placeInMustGather(parts, this.wanted) !== undefined;
  }

  private placeBelowRoot(parts: string[]): Place | undefined {
    if (parts.some(isHidden)) return undefined;
    const place = placeInMustGather(parts, this.wanted) ?? placeInInsights(parts, this.wanted);
    return place?.collection || DATA_FILE.test(parts.at(-1) ?? '') ? place : undefined;
  }

  /** The innermost root counts: HyperShift's dumps hold the must-gather of one cluster in that of another. */
  private locate(path: string): { parts: string[]; isBelowRoot: boolean } {
    for (let slash = path.lastIndexOf('/'); slash > 0; slash = path.lastIndexOf('/', slash - 1)) {
      if (this.roots.has(path.slice(0, slash))) return { parts: path.slice(slash + 1).split('/'), isBelowRoot: true };
    }
    return { parts: path.split('/'), isBelowRoot: this.roots.has('') };
  }
}

// A must-gather keeps a kind either as one list, <group>/<plural>.yaml, or as a folder, <group>/<plural>/<name>.yaml,
// below cluster-scoped-resources/ or namespaces/<namespace>/. So a path tells whether a file can matter.

const CLUSTER_SCOPED = 'cluster-scoped-resources';
const NAMESPACES = 'namespaces';

/** `parts` is the path of a file or a folder, from a must-gather's root. Undefined if it cannot matter. */
function placeInMustGather([top, ...parts]: string[], wanted: WantedKinds): Place | undefined {
  if (top === CLUSTER_SCOPED) return placeOfKind(parts, wanted.clusterScoped(), '');
  if (top?.replace(DATA_FILE, '') !== NAMESPACES) return undefined;

  const [namespace, ...below] = parts;
  if (namespace === undefined) return {};
  const kinds = wanted.inNamespace(namespace.replace(DATA_FILE, ''));
  if (kinds.length === 0) return undefined;
  const first = below[0]?.replace(DATA_FILE, '');
  if (first === namespace) return {};
  // Beside its logs, each pod has pods/<name>/<name>.yaml.
  if (first === 'pods') return kinds.some(({ kind }) => kind === Pods.kind) && below.length <= 3 ? {} : undefined;
  return placeOfKind(below, kinds, namespace);
}

function placeOfKind([group, name, ...deeper]: string[], kinds: Resource[], namespace: string): Place | undefined {
  const inGroup = kinds.filter(({ apiVersion }) => group === undefined || (groupOf(apiVersion) || 'core') === group);
  if (name === undefined) return inGroup.length > 0 ? {} : undefined;
  // A list may have been renamed, as in pods.yaml.redacted.
  const resource = inGroup.find(({ plural }) => plural === name.split('.')[0]);
  if (!resource) return undefined;
  return deeper.length > 1 ? {} : { collection: { resource, namespace, isFolder: deeper.length === 1 } };
}

// An Insights archive keeps an object as config/<kind or plural>/<name>.json, often without its apiVersion and kind.

const INSIGHTS_TOP = 'config';

/** Files that only the root of an Insights archive has. */
const INSIGHTS_MARKERS = ['insights-operator/gathers.json', 'config/id'];

const SHORT_FOLDERS: Record<string, string> = { poddisruptionbudgets: 'pdbs' };

const singularOf = ({ kind }: Resource): string => kind.toLowerCase();

/** `parts` is the path of a file, from the archive's root. Undefined if it cannot matter. */
function placeInInsights([top, folder, ...below]: string[], wanted: WantedKinds): Place | undefined {
  if (top !== INSIGHTS_TOP || folder === undefined) return undefined;
  const [first = '', second] = below;
  // OpenShift's own settings, such as config/infrastructure.json. Two kinds are called Node: config/node.json holds the
  // setting, and the folder config/node/ holds the machines.
  const isSetting = ({ apiVersion }: Resource): boolean => groupOf(apiVersion) === 'config.openshift.io';

  if (below.length === 0) {
    const name = folder === 'version.json' ? 'clusterversion.json' : folder;
    return implying(wanted.clusterScoped().find((kind) => isSetting(kind) && `${singularOf(kind)}.json` === name));
  }
  if (below.length === 1) {
    const kinds = wanted.clusterScoped().filter((kind) => [kind.plural, singularOf(kind)].includes(folder));
    const resource = kinds.find((kind) => !isSetting(kind) || singularOf(kind) !== 'node');
    return resource && { impliedKind: resource, collection: { resource, namespace: '', isFolder: true } };
  }
  if (below.length === 2) {
    // Insights gathers only some objects of a namespaced kind, such as the unhealthy pods. So the folder is no
    // collection.
    const kinds = wanted.inNamespace(first);
    return implying(kinds.find((kind) => [singularOf(kind), SHORT_FOLDERS[kind.plural]].includes(folder)));
  }
  if (folder !== 'clusteroperator' || below.length > 3) return undefined;
  return implying(
    wanted.clusterScoped().find((kind) => groupOf(kind.apiVersion) === first && singularOf(kind) === second),
  );
}

function implying(impliedKind: Resource | undefined): Place | undefined {
  return impliedKind && { impliedKind };
}
