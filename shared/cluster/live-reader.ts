import * as z from 'zod';
import { hasStatus, PoolwardenError } from '../errors.ts';
import {
  groupOf,
  isSameVersion,
  type Kind,
  type KubeObject,
  kindId,
  listOf,
  onlyMetadataOf,
  parseObject,
  section,
  text,
} from '../openshift/meta.ts';
import { selectorQuery } from '../openshift/selectors.ts';
import { type Api, acceptMetadata, type MetadataKind, pathOf } from './api.ts';
import type { ObjectSource, Query } from './object-source.ts';

const PAGE_SIZE = 500;
const page = z.object({ kind: z.string(), metadata: section({ continue: text }), items: listOf(z.unknown()) });

function acceptFor(kind: Kind, as: MetadataKind): string | undefined {
  return kind.metadataOnly ? acceptMetadata(as) : undefined;
}

export class LiveReader implements ObjectSource {
  readonly source = 'cluster';
  readonly covers = (): boolean => true;
  readonly coversAnywhere = this.covers;
  private readonly api: Api;
  private readonly kept = new KeptObjects();

  constructor(api: Api) {
    this.api = api;
  }

  now(): Date {
    return this.api.now();
  }

  async get<T extends KubeObject>(kind: Kind<T>, name: string, namespace?: string): Promise<T | undefined> {
    if (!name) return undefined;
    if (!kind.checksVersionFirst || kind.metadataOnly) return this.getNow(kind, name, namespace);
    const id = `${kindId(kind)} ${namespace} ${name}`;
    const before = this.kept.get(id) as T | undefined;
    const present = before && (await this.getNow(onlyMetadataOf(kind), name, namespace));
    if (before && present && isSameVersion(before, present)) return before;
    const object = before && !present ? undefined : await this.getNow(kind, name, namespace);
    this.kept.set(id, object);
    return object;
  }

  private async getNow<T extends KubeObject>(kind: Kind<T>, name: string, namespace?: string): Promise<T | undefined> {
    try {
      const accept = acceptFor(kind, 'PartialObjectMetadata');
      return parseObject(kind, await this.api.call('GET', pathOf(kind, namespace, name), { accept }));
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      const older = olderVersionOf(kind);
      return older && this.getNow(older, name, namespace);
    }
  }

  async list<T extends KubeObject>(kind: Kind<T>, query: Query = {}): Promise<T[]> {
    try {
      return await this.listPages(kind, query);
    } catch (error) {
      // A 404 means that the CRD is absent. The core kinds have no CRD, so there it means that this is no API server.
      if (!hasStatus(error, 404) || !groupOf(kind.apiVersion)) throw error;
      const older = olderVersionOf(kind);
      return older ? this.list(older, query) : [];
    }
  }

  private async listPages<T extends KubeObject>(kind: Kind<T>, { namespace, selector, nodeName }: Query): Promise<T[]> {
    const labels = selector ? selectorQuery(selector) : '';
    if (labels === undefined) return [];
    const parameters = new URLSearchParams({
      limit: String(kind.pageSize ?? PAGE_SIZE),
      ...(labels && { labelSelector: labels }),
      // Only the API server's cache has an index of pods by node. Without it, each such list reads every pod from etcd.
      ...(nodeName && { fieldSelector: `spec.nodeName=${nodeName}`, resourceVersion: '0' }),
    });
    const accept = acceptFor(kind, 'PartialObjectMetadataList');
    const objects: T[] = [];
    for (;;) {
      const { data } = page.safeParse(
        await this.api.call('GET', `${pathOf(kind, namespace)}?${parameters}`, { accept }),
      );
      if (!data)
        throw new PoolwardenError(
          'ApiError',
          `Poolwarden asked for a list of ${kind.plural}, and the answer was not a list. Check that the server is a Kubernetes API server.`,
        );
      for (const item of data.items) objects.push(parseObject(kind, item));
      if (!data.metadata.continue) return objects;
      parameters.delete('resourceVersion');
      parameters.set('continue', data.metadata.continue);
    }
  }
}

function olderVersionOf<T extends KubeObject>(kind: Kind<T>): Kind<T> | undefined {
  return kind.olderApiVersion ? { ...kind, apiVersion: kind.olderApiVersion, olderApiVersion: undefined } : undefined;
}

/** Measured as JSON. It is enough for about two dozen rendered configs. */
const MAX_SIZE = 4 * 1024 * 1024;

/** Large objects as they were last read, by id. When it is full, those that were used longest ago go first. */
export class KeptObjects {
  private readonly entries = new Map<string, { object: KubeObject; size: number }>();
  private readonly maxSize: number;
  private size = 0;

  constructor(maxSize = MAX_SIZE) {
    this.maxSize = maxSize;
  }

  get(id: string): KubeObject | undefined {
    const entry = this.entries.get(id);
    // A Map keeps the order of insertion, so this moves the entry to the end.
    if (entry && this.entries.delete(id)) this.entries.set(id, entry);
    return entry?.object;
  }

  /** Without an object, the earlier one is only forgotten. */
  set(id: string, object: KubeObject | undefined): void {
    this.forget(id);
    if (!object) return;
    const size = JSON.stringify(object).length;
    this.entries.set(id, { object, size });
    this.size += size;
    for (const oldest of this.entries.keys()) {
      if (this.size <= this.maxSize) break;
      this.forget(oldest);
    }
  }

  private forget(id: string): void {
    this.size -= this.entries.get(id)?.size ?? 0;
    this.entries.delete(id);
  }
}
