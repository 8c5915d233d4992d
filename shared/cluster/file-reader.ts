import { isDeepStrictEqual } from 'node:util';
import { isTree, parseJson, type Tree } from '../data.ts';
import { type Kind, type KubeObject, kindId, LAST_APPLIED, parseObject, type Resource } from '../openshift/meta.ts';
import { matches } from '../openshift/selectors.ts';
import type { SnapshotHeader } from '../openshift/snapshot.ts';
import type { ObjectSource, Query } from './object-source.ts';

/** An object as a file has it. */
export interface Found {
  origin: string;
  object: {
    apiVersion: string;
    kind: string;
    spec?: unknown;
    metadata: { name: string; namespace?: string | null; uid?: unknown; resourceVersion?: unknown };
  };
}

/** As JSON outside the heap, an object takes a fraction of the memory, and keeps no part of its file's text alive. */
interface Stored {
  origin: string;
  json: Buffer;
}

type Type = Pick<Resource, 'apiVersion' | 'kind'>;

/** Objects from files, and what those files can be trusted to be complete about. */
export class FileReader implements ObjectSource {
  source: ObjectSource['source'] = 'manifests';
  snapshot: SnapshotHeader | undefined;
  private readonly objects = new Map<string, Map<string, Stored>>();
  /**
   * Whether the files have all objects of a kind, by kind and namespace. One object only suggests that they do, so a
   * known gap overrides it.
   */
  private readonly coverage = new Map<string, 'suggested' | 'gap' | 'whole'>();
  private readonly edited = new Set<string>();

  /**
   * Adds an object, and returns the earlier copy of it if there is one. Of two copies, the one with the higher
   * `resourceVersion` is kept. If one has no version, the later copy is laid over the earlier.
   */
  add(found: Found, wasListed = false): Found | undefined {
    const { origin, object } = found;
    const { name, namespace, uid } = object.metadata;
    const ofKind = this.objects.get(kindId(object)) ?? new Map<string, Stored>();
    this.objects.set(kindId(object), ofKind);
    const id = `${namespace ?? ''}/${name}`;
    const stored = ofKind.get(id);
    const earlier = stored && restore(stored);
    const lead = versionOf(found) - versionOf(earlier);
    if (earlier && Number.isNaN(lead)) {
      const applied = overlay(earlier.object, object);
      if (earlier.object.metadata.uid && !uid && !isDeepStrictEqual(applied.spec, earlier.object.spec))
        this.edited.add(`${kindId(object)} ${id}`);
      ofKind.set(id, store(origin, applied));
    } else if (!earlier || lead >= 0) ofKind.set(id, store(origin, object));

    if (uid) this.source = 'dump';
    const scope = scopeOf(object, namespace ?? '');
    if (wasListed) this.coverage.set(scope, 'whole');
    // One pod or ConfigMap dumped by name says nothing of the others in its namespace.
    else if ((!namespace || !uid) && !this.coverage.has(scope)) this.coverage.set(scope, 'suggested');
    return earlier;
  }

  /** Notes that the files hold all there is of a kind: in one namespace, or with "" everywhere. */
  cover(kind: Type, namespace = ''): void {
    this.coverage.set(scopeOf(kind, namespace), 'whole');
  }

  /** Notes that some objects of a kind could not be read. Only a list or a folder with all of them closes the gap. */
  noteGap(kind: Type, namespace = ''): void {
    if (this.coverage.get(scopeOf(kind, namespace)) !== 'whole') this.coverage.set(scopeOf(kind, namespace), 'gap');
  }

  get isEmpty(): boolean {
    return this.objects.size === 0;
  }

  wasEdited(kind: Type, name: string): boolean {
    return this.edited.has(`${kindId(kind)} /${name}`);
  }

  hasGap(kind: Type, namespace = ''): boolean {
    return this.coverage.get(scopeOf(kind, namespace)) === 'gap';
  }

  covers(kind: Resource, namespace = ''): boolean {
    if ([namespace, ''].some((scope) => this.isCovered(scopeOf(kind, scope)))) return true;
    if (this.hasGap(kind, namespace)) return false;
    // Hand-written manifests that include a Namespace are taken to include all its contents. A dump need not.
    return this.source === 'manifests' && !!this.objects.get('Namespace.')?.has(`/${namespace}`);
  }

  coversAnywhere(kind: Resource): boolean {
    return [...this.coverage.keys()].some((scope) => scope.startsWith(scopeOf(kind, '')) && this.isCovered(scope));
  }

  async get<T extends KubeObject>(kind: Kind<T>, name: string, namespace = ''): Promise<T | undefined> {
    const stored = this.objects.get(kindId(kind))?.get(`${namespace}/${name}`);
    return stored && parseObject(kind, restore(stored).object, stored.origin);
  }

  async list<T extends KubeObject>(kind: Kind<T>, { namespace, selector }: Query = {}): Promise<T[]> {
    return [...(this.objects.get(kindId(kind)) ?? [])]
      .filter(([id]) => !namespace || id.startsWith(`${namespace}/`))
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, stored]) => parseObject(kind, restore(stored).object, stored.origin))
      .filter((object) => !selector || matches(selector, object.metadata.labels));
  }

  private isCovered(scope: string): boolean {
    return (this.coverage.get(scope) ?? 'gap') !== 'gap';
  }
}

function scopeOf(kind: Type, namespace: string): string {
  return `${kindId(kind)} ${namespace}`;
}

function store(origin: string, object: unknown): Stored {
  return { origin, json: Buffer.from(JSON.stringify(object)) };
}

function restore({ origin, json }: Stored): Found {
  return { origin, object: JSON.parse(json.toString()) };
}

function versionOf(found: Found | undefined): number {
  return Number(found?.object.metadata.resourceVersion || Number.NaN);
}

/**
 * One object from two copies whose versions cannot be compared. A manifest changes a dumped object as `oc apply`
 * would. Otherwise each section of the later copy, such as `spec`, replaces that of the earlier.
 */
export function overlay(earlier: Tree, later: Tree): Tree {
  if (evidenceOfCluster(later) >= evidenceOfCluster(earlier)) return { ...earlier, ...later };

  const annotation = fieldsOf(fieldsOf(earlier.metadata).annotations)[LAST_APPLIED];
  const lastApplied = typeof annotation === 'string' ? fieldsOf(parseJson(annotation)) : {};
  const applied = applyFields(earlier, ownedByAuthor(later), ownedByAuthor(lastApplied));
  // The operator writes a pool's target, and would put it back if a manifest had an old one.
  const { configuration } = fieldsOf(earlier.spec);
  if (earlier.kind === 'MachineConfigPool' && configuration)
    applied.spec = { ...fieldsOf(applied.spec), configuration };
  return applied;
}

/** 0 for a manifest, 1 for a dump that was stripped of its identity, and 2 for a whole dump. */
function evidenceOfCluster({ metadata, status }: Tree): number {
  const { uid, resourceVersion } = fieldsOf(metadata);
  if (uid || resourceVersion) return 2;
  return Object.keys(fieldsOf(status)).length > 0 ? 1 : 0;
}

/** The API server ignores the status and most of the metadata in a manifest. */
function ownedByAuthor({ status: _, metadata, ...sections }: Tree): Tree {
  const { labels, annotations } = fieldsOf(metadata);
  return { ...sections, metadata: { labels: fieldsOf(labels), annotations: fieldsOf(annotations) } };
}

/** Maps are merged and lists are replaced. A field is removed if it is null, or if only the last manifest had it. */
function applyFields(live: Tree, manifest: Tree, lastApplied: Tree): Tree {
  const merged = new Map(Object.entries(live));
  for (const name of Object.keys(lastApplied)) if (!Object.hasOwn(manifest, name)) merged.delete(name);
  for (const [name, value] of Object.entries(manifest)) {
    if (value === null) merged.delete(name);
    else if (!isTree(value)) merged.set(name, value);
    else merged.set(name, applyFields(fieldsOf(merged.get(name)), value, fieldsOf(lastApplied[name])));
  }
  return Object.fromEntries(merged);
}

function fieldsOf(value: unknown): Tree {
  return isTree(value) ? value : {};
}
