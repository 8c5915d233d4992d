import { isDeepStrictEqual } from 'node:util';
import { mcoAnnotation, type Node, Nodes } from '../openshift/core.ts';
import { type Kind, type KubeObject, kindId, nameOf } from '../openshift/meta.ts';
import { nodesOf, type Pool, Pools } from '../openshift/pools.ts';
import { isEmpty, matches } from '../openshift/selectors.ts';
import type { ObjectSource, Query } from './object-source.ts';

const BULKY_OBJECTS_KEPT = 24;

/** Asks for each thing once and remembers the answer, so that the keys of one event or sweep share their requests. */
export class ReadCache {
  /** The cache that this one replaces. Its answers are used again only where a read says so. */
  readonly earlier: ReadCache | undefined;
  private readonly objects: ObjectSource;
  private readonly listsWhole: boolean;
  private readonly reads = new Map<string, Promise<unknown>>();
  private readonly derivations = new WeakMap<KubeObject, Map<string, Promise<unknown>>>();
  private readonly bulkyIds: string[] = [];

  /** With `listsWhole`, as in a sweep, a cluster-scoped kind is listed once, and every selector is applied here. */
  constructor(objects: ObjectSource, listsWhole: boolean, earlier?: ReadCache) {
    this.earlier = earlier;
    this.objects = objects;
    this.listsWhole = listsWhole;
  }

  async get<T extends KubeObject>(kind: Kind<T>, name: string, namespace?: string): Promise<T | undefined> {
    if (this.reads.has(listId(kind, { namespace }))) return (await this.index(kind, namespace)).get(name);
    const id = `get ${idOf(kind)} ${namespace} ${name}`;
    if (kind.bulky && !this.reads.has(id) && this.bulkyIds.push(id) > BULKY_OBJECTS_KEPT) {
      this.reads.delete(this.bulkyIds.shift() ?? '');
    }
    return this.once(id, async () => {
      const object = await this.objects.get(kind, name, namespace);
      return object && this.marked(object);
    });
  }

  /** Objects that have been listed whole are not listed again for their metadata. */
  async list<T extends KubeObject>(kind: Kind<T>, query: Query = {}): Promise<T[]> {
    return this.once(listId(kind, query), async () => {
      if (query.selector && this.listsWhole && !kind.namespaced) {
        return (await this.list(kind)).filter((object) => matches(query.selector, object.metadata.labels));
      }
      const whole = kind.metadataOnly && !kind.view && this.reads.get(listId({ ...kind, metadataOnly: false }, query));
      if (whole) return whole as Promise<T[]>;
      return (await this.objects.list(kind, query)).map((object) => this.marked(object));
    });
  }

  /** Remembers the result of `work` for one object that was read, so that several rules need not work it out again. */
  derived<T>(object: KubeObject, name: string, work: () => Promise<T>): Promise<T> {
    const results = this.derivations.get(object) ?? new Map<string, Promise<unknown>>();
    this.derivations.set(object, results);
    if (!results.has(name)) results.set(name, work());
    return results.get(name) as Promise<T>;
  }

  /** As `derived`, for a large result. It is shared only by those who ask while it is being worked out. */
  derivedForNow<T>(object: KubeObject, name: string, work: () => Promise<T>): Promise<T> {
    return this.derived(object, name, () => work().finally(() => this.derivations.get(object)?.delete(name)));
  }

  private marked<T extends KubeObject>(object: T): T {
    return this.objects.source === 'cluster' ? object : { ...object, mayBeStripped: true };
  }

  private index<T extends KubeObject>(kind: Kind<T>, namespace?: string): Promise<Map<string, T>> {
    return this.once(`index ${idOf(kind)} ${namespace}`, async () => {
      const objects = await this.list(kind, { namespace });
      return new Map(objects.map((object) => [nameOf(object), object]));
    });
  }

  private once<T>(id: string, read: () => Promise<T>): Promise<T> {
    if (!this.reads.has(id)) this.reads.set(id, read());
    return this.reads.get(id) as Promise<T>;
  }
}

/** One kind may be read both whole and as metadata, and the two answers are not the same. */
function idOf(kind: Kind): string {
  return `${kindId(kind)} ${kind.metadataOnly ? 'metadata' : 'whole'} ${kind.view}`;
}

function listId(kind: Kind, { namespace, selector, nodeName }: Query): string {
  return `list ${idOf(kind)} ${namespace} ${nodeName} ${JSON.stringify(selector)}`;
}

/**
 * The nodes that the Machine Config Operator counts as this pool's.
 *
 * To list nodes by a selector, the API server goes through every node, and a sweep may look again at every pool. So the
 * list from the earlier reads is used again if three things hold: no node was updating then, the pool has not changed
 * since, and each config is still run by a node that ran it then.
 */
export function readPoolNodes(reader: ReadCache, pool: Pool): Promise<Node[]> {
  return reader.derived(pool, 'nodes', () => findPoolNodes(reader, pool));
}

async function findPoolNodes(reader: ReadCache, pool: Pool): Promise<Node[]> {
  const { earlier } = reader;
  const before = await earlier?.get(Pools, nameOf(pool));
  if (earlier && before && isUnmoved(before, pool)) {
    const nodes = await readPoolNodes(earlier, before);
    if (nodes.every(isAtRest) && (await areConfigsStillRun(reader, nodes))) return nodes;
  }
  const selector = pool.spec.nodeSelector;
  if (!selector || isEmpty(selector)) return [];
  const [pools, nodes] = await Promise.all([reader.list(Pools), reader.list(Nodes, { selector })]);
  return nodesOf(pool, pools, nodes);
}

function isUnmoved(before: Pool, now: Pool): boolean {
  const state = ({ metadata, status }: Pool): unknown => [metadata.uid, metadata.generation, status];
  return isDeepStrictEqual(state(before), state(now));
}

function isAtRest(node: Node): boolean {
  return ['Config', 'Image'].every(
    (what) => mcoAnnotation(node, `current${what}`) === mcoAnnotation(node, `desired${what}`),
  );
}

/** Reads one node for each config. The pool's status is not enough: it lags behind, and hides a node that was replaced. */
async function areConfigsStillRun(reader: ReadCache, nodes: Node[]): Promise<boolean> {
  const witnesses = [...new Map(nodes.map((node) => [mcoAnnotation(node, 'currentConfig'), node])).values()];
  const state = (node: Node | undefined): unknown => [node?.metadata.labels, node?.metadata.annotations];
  const now = await Promise.all(witnesses.map((node) => reader.get(Nodes, nameOf(node))));
  return witnesses.length > 0 && isDeepStrictEqual(now.map(state), witnesses.map(state));
}
