import { type Kind, type KubeObject, kindId, nameOf, type Resource } from '../openshift/meta.ts';
import { matches } from '../openshift/selectors.ts';
import type { Query, Reader } from './reader.ts';

const BULKY_OBJECTS_KEPT = 24;

/** Lets the keys of one job share their first reads. It lives no longer than that job. */
export class SharedReads implements Reader {
  readonly source: Reader['source'];
  private readonly reader: Reader;
  private readonly listWhole: boolean;
  private readonly startedAt = performance.now();
  private readonly reads = new Map<string, Promise<unknown>>();
  private readonly bulkyIds: string[] = [];

  /** With `listWhole`, as in a sweep, a cluster-scoped kind is listed once and every selector is applied here. */
  constructor(reader: Reader, listWhole = false) {
    this.reader = reader;
    this.source = reader.source;
    this.listWhole = listWhole;
  }

  get ageMs(): number {
    return performance.now() - this.startedAt;
  }

  covers(kind: Resource, namespace?: string): boolean {
    return this.reader.covers(kind, namespace);
  }

  async get<T extends KubeObject>(kind: Kind<T>, name: string, namespace?: string): Promise<T | undefined> {
    if (this.reads.has(listId(kind, { namespace }))) return (await this.index(kind, namespace)).get(name);
    const id = `get ${kindId(kind)} ${namespace} ${name}`;
    if (kind.bulky && !this.reads.has(id) && this.bulkyIds.push(id) > BULKY_OBJECTS_KEPT) {
      this.reads.delete(this.bulkyIds.shift() ?? '');
    }
    return this.once(id, () => this.reader.get(kind, name, namespace));
  }

  async list<T extends KubeObject>(kind: Kind<T>, query: Query = {}): Promise<T[]> {
    if (query.selector && this.listWhole && !kind.namespaced) {
      return (await this.list(kind)).filter((object) => matches(query.selector, object.metadata.labels));
    }
    return this.once(listId(kind, query), () => this.reader.list(kind, query));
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
