import * as z from 'zod';
import { Api, pathOf, rootOf } from '../shared/cluster/api.ts';
import { findCredentials } from '../shared/cluster/credentials.ts';
import { LiveReader } from '../shared/cluster/live-reader.ts';
import { mintToken } from '../shared/cluster/mint-token.ts';
import { hasStatus, PoolwardenError } from '../shared/errors.ts';
import type { Resource } from '../shared/openshift/meta.ts';
import { type ClusterView, type Manifest, manifest, type ObjectType, type Reference } from './manifest.ts';

const discovery = z.object({
  resources: z.array(z.object({ name: z.string(), kind: z.string(), namespaced: z.boolean() })),
});

const list = z.object({ items: z.array(z.looseObject({})) });

/** The client of the sandbox, its stand-ins and the tests. It can write any kind of object, without preconditions. */
export class Client implements ClusterView {
  readonly api: Api;
  readonly reader: LiveReader;
  private readonly manager: string;
  private readonly resources = new Map<string, Resource>();

  constructor(kubeconfig: string, manager: string) {
    this.api = new Api(findCredentials({ kubeconfig }, {}), { limitMs: 30_000 });
    this.reader = new LiveReader(this.api);
    this.manager = `fieldManager=${manager}`;
  }

  async get(object: Reference): Promise<Manifest | undefined> {
    return manifest.optional().parse(await this.api.call('GET', await this.path(object)).catch(allowMissing));
  }

  /** Lists the objects of every namespace. */
  async list({ apiVersion, kind }: ObjectType): Promise<Manifest[]> {
    const { items } = list.parse(await this.api.call('GET', pathOf(await this.resourceOf({ apiVersion, kind }))));
    return items.map((item) => manifest.parse({ ...item, apiVersion, kind }));
  }

  /** Applies each object with a strict server-side apply, and then writes its status if it has one. */
  async apply(...objects: Manifest[]): Promise<void> {
    for (const { status, ...body } of objects) {
      const query = `${this.manager}&force=true&fieldValidation=Strict`;
      await this.api.call('PATCH', `${await this.path(body)}?${query}`, {
        body,
        contentType: 'application/apply-patch+yaml',
      });
      if (status) await this.patch(body, { status }, 'status');
    }
  }

  /** Creates the object, or merges these fields into it if it exists. */
  async merge(object: Manifest): Promise<void> {
    if (!(await this.get(object))) return this.apply(object);
    const { status, ...body } = object;
    await this.patch(object, body);
    if (status) await this.patch(object, { status }, 'status');
  }

  /** Sends a JSON patch if `body` is an array, and a merge patch otherwise. */
  async patch(object: Reference, body: object, subresource?: 'status'): Promise<void> {
    const contentType = Array.isArray(body) ? 'application/json-patch+json' : 'application/merge-patch+json';
    await this.api.call('PATCH', `${await this.path(object, subresource)}?${this.manager}`, { body, contentType });
  }

  annotate(object: Reference, annotations: Record<string, string | null>): Promise<void> {
    return this.patch(object, { metadata: { annotations } });
  }

  /** Deletes with no grace period, because there is no kubelet to end a pod gracefully. */
  async remove(object: Reference): Promise<void> {
    await this.api.call('DELETE', `${await this.path(object)}?gracePeriodSeconds=0`).catch(allowMissing);
  }

  mintToken(namespace: string, account: string, audiences: string[] = []): Promise<string> {
    return mintToken(this.api, namespace, account, { audiences, expirationSeconds: 86_400 });
  }

  async path(object: Reference, subresource?: string): Promise<string> {
    const { namespace, name } = object.metadata;
    return pathOf(await this.resourceOf(object), namespace, name, subresource);
  }

  async resourceOf({ apiVersion, kind }: ObjectType): Promise<Resource> {
    const id = `${apiVersion}/${kind}`;
    if (!this.resources.has(id)) {
      const served = discovery.parse(await this.api.call('GET', rootOf(apiVersion)));
      const found = served.resources.find((entry) => entry.kind === kind && !entry.name.includes('/'));
      if (found) this.resources.set(id, { apiVersion, kind, plural: found.name, namespaced: found.namespaced });
    }
    const resource = this.resources.get(id);
    if (!resource) throw new PoolwardenError('Sandbox', `The API server does not serve ${id}.`, { status: 404 });
    return resource;
  }
}

export function allowMissing(error: unknown): undefined {
  if (!hasStatus(error, 404)) throw error;
  return undefined;
}
