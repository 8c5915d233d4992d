import { PoolwardenError } from '../errors.ts';
import { mcoAnnotation, Namespaces, type Node, Nodes } from '../openshift/core.ts';
import { type Kind, type KubeObject, nameOf, type Resource } from '../openshift/meta.ts';
import { isStatusStripped, type Pool, Pools } from '../openshift/pools.ts';
import { listed } from '../text.ts';
import { notCollected, type ObjectSource, type Query } from './object-source.ts';
import { ReadCache, readPoolNodes } from './read-cache.ts';

/**
 * What it means when files show nothing of a kind, not even that there are none.
 *
 * - `unknown`, the default: the read throws, and the key is `NotCollected`.
 * - `none`: the read finds nothing. Use it only where that cannot become good news.
 * - `none-if-written-by-hand`: the same for manifests, which leave out what does not matter to their author.
 */
export type IfUncollected = 'unknown' | 'none' | 'none-if-written-by-hand';

export interface PoolNodes {
  nodes: Node[];
  /** Set if the files hold only some of the pool's nodes, or cannot show that they hold all. */
  gap?: PoolwardenError;
}

interface ReaderOptions {
  /** For a sweep: a cluster-scoped kind is listed once, and every selector is applied to that list. */
  listsWhole?: boolean;
  /** A command runs with a person's own rights, and may read more than a function may. */
  isCommand?: boolean;
  /** The reads of the reader that this one replaces. */
  earlier?: ReadCache;
}

/**
 * All that a rule may do while it observes. This is the one place that knows whether the objects come from a cluster or
 * from files, and it keeps one promise: **a read finds nothing only if there is nothing**. Where files cannot show that,
 * it throws a `NotCollected` error that names the gap. Objects from files are marked `mayBeStripped`, and the schemas
 * use that to tell a field that was taken out from one that is empty.
 *
 * A reader remembers its answers. To see the cluster as it is now, use `fresh`.
 *
 * @example
 * const pool = await reader.get(Pools, 'worker');
 * const target = pool && (await reader.getReferenced(MachineConfigs, pool.spec.configuration.name));
 */
export class Reader {
  readonly isCommand: boolean;
  private readonly objects: ObjectSource;
  private readonly cache: ReadCache;

  constructor(objects: ObjectSource, { listsWhole = false, isCommand = false, earlier }: ReaderOptions = {}) {
    this.objects = objects;
    this.cache = new ReadCache(objects, listsWhole, earlier);
    this.isCommand = isCommand;
  }

  /** The cluster's time, after any read of it. For files, that of this machine. */
  now(): Date {
    return this.objects.now?.() ?? new Date();
  }

  /** False for files. */
  get isLive(): boolean {
    return this.objects.source === 'cluster';
  }

  /** A reader that reads everything again. It reuses an answer only after the cluster has confirmed it, or for `listOnce`. */
  fresh(): Reader {
    return new Reader(this.objects, { isCommand: this.isCommand, earlier: this.cache });
  }

  /**
   * Starts reads whose answers will probably be needed, so that they run beside the present ones. The answers are
   * remembered. An error is not thrown here, but to whoever makes the same read later.
   *
   * @example
   * reader.readAhead(reader.list(KubeletConfigs));
   */
  readAhead(...reads: Promise<unknown>[]): void {
    void Promise.allSettled(reads);
  }

  /** Lets the rules that run side by side for one object share a costly piece of work. */
  shareWork<T>(object: KubeObject, name: string, work: () => Promise<T>): Promise<T> {
    return this.cache.derivedForNow(object, name, work);
  }

  async get<T extends KubeObject>(
    kind: Kind<T>,
    name: string,
    { namespace, ifUncollected }: { namespace?: string; ifUncollected?: IfUncollected } = {},
  ): Promise<T | undefined> {
    const object = await this.cache.get(kind, name, namespace);
    if (!object) this.requireCollected(kind, namespace, ifUncollected);
    return object;
  }

  async list<T extends KubeObject>(
    kind: Kind<T>,
    { ifUncollected, ...query }: Query & { ifUncollected?: IfUncollected } = {},
  ): Promise<T[]> {
    this.requireCollected(kind, query.namespace, ifUncollected);
    return this.cache.list(kind, query);
  }

  /**
   * Like `list`, but a `fresh` reader gives the answer of the reader that it replaced. Use it only for a long list on
   * which no write depends for its safety.
   */
  async listOnce<T extends KubeObject>(kind: Kind<T>, query: Query): Promise<T[]> {
    this.requireCollected(kind, query.namespace);
    return (this.cache.earlier ?? this.cache).list(kind, query);
  }

  /** For an object that another one refers to. Files that lack it are incomplete, whatever else they hold. */
  async getReferenced<T extends KubeObject>(kind: Kind<T>, name: string): Promise<T | undefined> {
    if (!name) return undefined;
    const object = await this.cache.get(kind, name);
    if (!object) this.confirmAbsent(kind, name);
    return object;
  }

  /** Call this when an object was not found although others refer to it. It throws unless a live cluster gave the answer. */
  confirmAbsent(kind: Resource, name: string): void {
    if (!this.isLive) throw notCollected(kind, { name });
  }

  /**
   * Lists a kind in files, to find signs of an object that the files leave out. A live cluster leaves nothing out, so
   * there the list is empty and no request is made.
   */
  async tracesInFiles<T extends KubeObject>(kind: Kind<T>, query?: Query): Promise<T[]> {
    return this.isLive ? [] : this.cache.list(kind, query);
  }

  /** Whether a manifest was laid over this object of a dump, so that no controller has seen its present spec. */
  wasEdited(kind: Resource, object: KubeObject): boolean {
    return this.objects.wasEdited?.(kind, nameOf(object)) ?? false;
  }

  /** False if the namespace is absent or terminating. Files rarely hold Namespace objects, so there it is presumed. */
  async isNamespaceActive(name: string): Promise<boolean> {
    const namespace = await this.cache.get(Namespaces, name);
    return namespace ? !namespace.metadata.deletionTimestamp : !this.isLive;
  }

  /**
   * The nodes that the Machine Config Operator counts as this pool's. It needs `get` and `list` on nodes. Files with
   * none of them have no gap, as the pool's status still says what they run.
   */
  async nodesOf(pool: Pool): Promise<PoolNodes> {
    const nodes = await readPoolNodes(this.cache, pool);
    if (this.isLive) return { nodes };
    if (isStatusStripped(pool))
      return { nodes, gap: notCollected(Pools, { what: `the status of pool ${nameOf(pool)}` }) };
    const lacking = pool.status.machineCount - nodes.filter((node) => mcoAnnotation(node, 'currentConfig')).length;
    if (nodes.length === 0 || lacking <= 0) return { nodes };
    const bare = nodes.filter((node) => !mcoAnnotation(node, 'currentConfig')).map(nameOf);
    if (bare.length >= lacking) {
      const message =
        `Node ${listed(bare, 3)} does not say which config it runs. ` +
        `Either it has only just joined the cluster, or its annotations were removed from the files.`;
      return { nodes, gap: new PoolwardenError('NotCollected', message) };
    }
    const what = `${lacking} of the ${pool.status.machineCount} nodes of pool ${nameOf(pool)}`;
    return { nodes, gap: notCollected(Nodes, { what }) };
  }

  /** The error to give when files hold no node of a pool, and the pool's status alone does not say enough. */
  gapWithoutNodes(pool: Pool): PoolwardenError | undefined {
    const isGap = !this.isLive && pool.status.machineCount > 0;
    return isGap ? notCollected(Nodes, { what: `the nodes of pool ${nameOf(pool)}` }) : undefined;
  }

  private requireCollected(
    kind: Resource,
    namespace: string | undefined,
    ifUncollected: IfUncollected = 'unknown',
  ): void {
    const isPresumedNone =
      ifUncollected === 'none' || (ifUncollected === 'none-if-written-by-hand' && this.objects.source === 'manifests');
    if (!isPresumedNone && !this.objects.covers(kind, namespace)) throw notCollected(kind, { namespace });
  }
}
