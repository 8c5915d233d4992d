import { hasStatus, PoolwardenError } from '../errors.ts';
import { type Kind, type KubeObject, type Resource, resourceName } from '../openshift/meta.ts';
import { Pools } from '../openshift/pools.ts';
import type { ObjectSource, Query } from './object-source.ts';

/**
 * Reads a cluster, and treats whatever the user is forbidden to read as not collected, so that the rest can be shown.
 */
export class PartlyReadable implements ObjectSource {
  readonly source = 'cluster';
  readonly covers = (): boolean => true;
  readonly coversAnywhere = this.covers;
  /** Each refusal so far, by the name of its resource. Every read of that resource throws the same error. */
  readonly refusals = new Map<string, { resource: Resource; gap: PoolwardenError }>();
  private readonly objects: ObjectSource;

  constructor(objects: ObjectSource) {
    this.objects = objects;
  }

  now(): Date {
    return this.objects.now?.() ?? new Date();
  }

  get<T extends KubeObject>(kind: Kind<T>, name: string, namespace?: string): Promise<T | undefined> {
    return this.objects.get(kind, name, namespace).catch((error: unknown) => this.refuse(kind, error));
  }

  list<T extends KubeObject>(kind: Kind<T>, query?: Query): Promise<T[]> {
    return this.objects.list(kind, query).catch((error: unknown) => this.refuse(kind, error));
  }

  private refuse(kind: Resource, error: unknown): never {
    // Without the pools there is nothing to show, so that refusal stays an error.
    if (!hasStatus(error, 403) || kind.kind === Pools.kind) throw error;
    const message = `You do not have permission to read ${resourceName(kind)}.`;
    const earlier = this.refusals.get(resourceName(kind))?.gap;
    const gap = earlier ?? new PoolwardenError('NotCollected', message, { status: 403, cause: error });
    this.refusals.set(resourceName(kind), { resource: kind, gap });
    throw gap;
  }
}
