import { type Kind, type KubeObject, kindId, type Resource } from '../openshift/meta.ts';
import { matches } from '../openshift/selectors.ts';
import { type ObjectSource, parseObject, type Query } from './object-source.ts';

/** An object as a file has it. */
export interface Found {
  origin: string;
  object: {
    apiVersion: string;
    kind: string;
    metadata: { name: string; namespace?: string | null; uid?: unknown; resourceVersion?: unknown };
  };
}

/** Objects from files, and what those files can be trusted to be complete about. */
export class FileReader implements ObjectSource {
  source: ObjectSource['source'] = 'manifests';
  private readonly objects = new Map<string, Map<string, Found>>();
  private readonly covered = new Set<string>();

  /**
   * Of two copies the one with the higher version counts; without versions, the later is laid over the earlier.
   * Returns the earlier copy.
   */
  add(found: Found, wasListed = false): Found | undefined {
    const { name, namespace, uid } = found.object.metadata;
    const ofKind = this.objects.get(kindId(found.object)) ?? new Map<string, Found>();
    this.objects.set(kindId(found.object), ofKind);
    const id = `${namespace ?? ''}/${name}`;
    const earlier = ofKind.get(id);
    const lead = versionOf(found) - versionOf(earlier);
    if (Number.isNaN(lead)) ofKind.set(id, { ...found, object: { ...earlier?.object, ...found.object } });
    else if (lead >= 0) ofKind.set(id, found);

    if (uid) this.source = 'dump';
    // One pod or ConfigMap dumped by name says nothing of the others in its namespace.
    if (wasListed || !namespace || !uid) this.cover(found.object, namespace ?? '');
    return earlier;
  }

  /** Notes that the files hold all there is of a kind: in one namespace, or with "" everywhere. */
  cover(kind: { apiVersion: string; kind: string }, namespace = ''): void {
    this.covered.add(`${kindId(kind)} ${namespace}`);
  }

  covers(kind: Resource, namespace = ''): boolean {
    if ([namespace, ''].some((scope) => this.covered.has(`${kindId(kind)} ${scope}`))) return true;
    // A Namespace written by hand has just the contents written with it. A dumped one says nothing of them.
    return this.source === 'manifests' && !!this.objects.get('Namespace.')?.has(`/${namespace}`);
  }

  coversAnywhere(kind: Resource): boolean {
    return [...this.covered].some((scope) => scope.startsWith(`${kindId(kind)} `));
  }

  async get<T extends KubeObject>(kind: Kind<T>, name: string, namespace = ''): Promise<T | undefined> {
    const found = this.objects.get(kindId(kind))?.get(`${namespace}/${name}`);
    return found && parseObject(kind, found.object, found.origin);
  }

  async list<T extends KubeObject>(kind: Kind<T>, { namespace, selector }: Query = {}): Promise<T[]> {
    return [...(this.objects.get(kindId(kind)) ?? [])]
      .filter(([id]) => !namespace || id.startsWith(`${namespace}/`))
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, found]) => parseObject(kind, found.object, found.origin))
      .filter((object) => !selector || matches(selector, object.metadata.labels));
  }
}

function versionOf(found: Found | undefined): number {
  return Number(found?.object.metadata.resourceVersion || Number.NaN);
}
