import { PoolwardenError } from '../errors.ts';
import { Namespaces, type Node } from '../openshift/core.ts';
import { type Kind, type KubeObject, kindId, nameOf, type Resource, resourceName } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import { matches } from '../openshift/selectors.ts';
import { pathOf } from './api.ts';
import type { ObjectSource, Query } from './object-source.ts';
import { readPoolNodes } from './pool-nodes.ts';

const BULKY_OBJECTS_KEPT = 24;

interface ReaderOptions {
  /** For a sweep: a cluster-scoped kind is listed once, and every selector is applied to that list. */
  listsWhole?: boolean;
  /** The reader that this one replaces. */
  earlier?: Reader;
}

/**
 * All that a rule may do while it observes. A reader asks for each thing once and then remembers the answer, so the
 * keys of one event or sweep share their requests. To see the cluster as it is now, use `fresh`.
 *
 * @example
 * const pool = await reader.get(Pools, 'worker');
 * const nodes = pool ? await reader.nodesOf(pool) : [];
 */
export class Reader {
  readonly source: ObjectSource['source'];
  private readonly objects: ObjectSource;
  private readonly options: ReaderOptions;
  private readonly reads = new Map<string, Promise<unknown>>();
  private readonly bulkyIds: string[] = [];

  constructor(objects: ObjectSource, options: ReaderOptions = {}) {
    this.objects = objects;
    this.source = objects.source;
    this.options = options;
  }

  /** A reader that reads everything again. Only a list of nodes may be reused, once it is shown to be still right. */
  fresh(): Reader {
    return new Reader(this.objects, { earlier: this });
  }

  covers(kind: Resource, namespace?: string): boolean {
    return this.objects.covers(kind, namespace);
  }

  coversAnywhere(kind: Resource): boolean {
    return this.objects.coversAnywhere(kind);
  }

  async get<T extends KubeObject>(kind: Kind<T>, name: string, namespace?: string): Promise<T | undefined> {
    if (this.reads.has(listId(kind, { namespace }))) return (await this.index(kind, namespace)).get(name);
    const id = `get ${kindId(kind)} ${namespace} ${name}`;
    if (kind.bulky && !this.reads.has(id) && this.bulkyIds.push(id) > BULKY_OBJECTS_KEPT) {
      this.reads.delete(this.bulkyIds.shift() ?? '');
    }
    return this.once(id, () => this.objects.get(kind, name, namespace));
  }

  async list<T extends KubeObject>(kind: Kind<T>, query: Query = {}): Promise<T[]> {
    if (query.selector && this.options.listsWhole && !kind.namespaced) {
      return (await this.list(kind)).filter((object) => matches(query.selector, object.metadata.labels));
    }
    return this.once(listId(kind, query), () => this.objects.list(kind, query));
  }

  /** The nodes that the Machine Config Operator counts as this pool's. It needs `get` and `list` on nodes. */
  nodesOf(pool: Pool): Promise<Node[]> {
    return readPoolNodes(this, pool, this.options.earlier);
  }

  private index<T extends KubeObject>(kind: Kind<T>, namespace?: string): Promise<Map<string, T>> {
    return this.once(`index ${kindId(kind)} ${namespace}`, async () => {
      const objects = await this.list(kind, { namespace });
      return new Map(objects.map((object) => [nameOf(object), object]));
    });
  }

  private once<T>(id: string, read: () => Promise<T>): Promise<T> {
    if (!this.reads.has(id)) this.reads.set(id, read());
    return this.reads.get(id) as Promise<T>;
  }
}

function listId(kind: Resource, { namespace, selector }: Query): string {
  return `list ${kindId(kind)} ${namespace} ${JSON.stringify(selector)}`;
}

export function notCollected(kind: Resource, { name, namespace }: { name?: string; namespace?: string } = {}): never {
  const resource = resourceName(kind);
  const what = `${name ? `${kind.kind} ${name}` : kind.plural}${namespace ? ` of namespace ${namespace}` : ''}`;
  const safeNamespace = namespace && /^[-a-z0-9]+$/.test(namespace) ? namespace : '';
  const cure = `Add the output of: oc get ${resource}${safeNamespace && ` -n ${safeNamespace}`} -o yaml`;
  // An empty answer of `oc get` does not say what it is empty of.
  const proof = kind.namespaced
    ? `oc adm inspect ns/${safeNamespace || '<namespace>'}`
    : `oc get --raw ${pathOf(kind)}`;
  throw new PoolwardenError(
    'NotCollected',
    `The files lack ${what}. ${cure}${name ? '' : ` (or, if there are none, of: ${proof})`}`,
  );
}

export function requireCovered(reader: Reader, kind: Resource, namespace?: string): void {
  if (!reader.covers(kind, namespace)) notCollected(kind, { namespace });
}

/** For an object that something else refers to: files that lack it are incomplete, whatever else they hold. */
export async function getReferenced<T extends KubeObject>(
  reader: Reader,
  kind: Kind<T>,
  name: string,
): Promise<T | undefined> {
  const object = await reader.get(kind, name);
  if (!object && reader.source !== 'cluster') notCollected(kind, { name });
  return object;
}

/** False if the namespace is absent or terminating. Files rarely hold Namespace objects, so there it is presumed. */
export async function isNamespaceActive(reader: Reader, name: string): Promise<boolean> {
  const namespace = await reader.get(Namespaces, name);
  return namespace ? !namespace.metadata.deletionTimestamp : reader.source !== 'cluster';
}
