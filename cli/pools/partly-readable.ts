import type { ObjectSource, Query } from '../../shared/cluster/object-source.ts';
import { hasStatus, PoolwardenError } from '../../shared/errors.ts';
import { type Kind, type KubeObject, type Resource, resourceName } from '../../shared/openshift/meta.ts';
import { Pools } from '../../shared/openshift/pools.ts';

/**
 * Reads a cluster, and treats whatever the user is forbidden to read as not collected, so that the rest can be shown.
 */
export class PartlyReadable implements ObjectSource {
  readonly source = 'cluster';
  /** Each refusal so far, by its message. */
  private readonly refusals = new Map<string, Resource>();
  private readonly objects: ObjectSource;

  constructor(objects: ObjectSource) {
    this.objects = objects;
  }

  covers(): boolean {
    return true;
  }

  coversAnywhere(): boolean {
    return true;
  }

  get<T extends KubeObject>(kind: Kind<T>, name: string, namespace?: string): Promise<T | undefined> {
    return this.objects.get(kind, name, namespace).catch((error: unknown) => this.refuse(kind, error));
  }

  list<T extends KubeObject>(kind: Kind<T>, query?: Query): Promise<T[]> {
    return this.objects.list(kind, query).catch((error: unknown) => this.refuse(kind, error));
  }

  /** A warning for each refusal so far. Namespaced kinds are left out, because they do not concern every pool. */
  warnings(): { reason: string; kind: string; name: string; message: string }[] {
    return [...this.refusals]
      .filter(([, { namespaced }]) => !namespaced)
      .map(([message, { kind }]) => ({ reason: 'NotCollected', kind, name: '', message }));
  }

  private refuse(kind: Resource, error: unknown): never {
    // Without the pools there is nothing to show, so that refusal stays an error.
    if (!hasStatus(error, 403) || kind.kind === Pools.kind) throw error;
    const message = `You do not have permission to read ${resourceName(kind)}.`;
    this.refusals.set(message, kind);
    throw new PoolwardenError('NotCollected', message, 403);
  }
}
