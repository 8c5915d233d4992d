import type { Readable } from 'node:stream';
import * as z from 'zod';
import { hasStatus, messageOf, PoolwardenError } from '../shared/errors.ts';
import { type ClusterView, type Manifest, manifest, type ObjectType, type Reference, ref } from './manifest.ts';
import type { Call, ObjectApi } from './object-api.ts';

const listVersion = z.object({ metadata: z.object({ resourceVersion: z.string() }) });
const tokenRequest = z.object({ status: z.object({ token: z.string() }) });

/** The client of the sandbox, its stand-ins and the tests. It can write any kind of object, without preconditions. */
export class Client implements ClusterView {
  /** Sends any request. */
  readonly api = {
    call: (method: string, path: string, call?: Call): Promise<unknown> =>
      this.use((api) => api.call(method, path, call)),
  };
  private readonly connected: Promise<ObjectApi>;
  private readonly manager: string;

  constructor(kubeconfig: string, manager: string) {
    this.connected = import('./object-api.ts').then(({ ObjectApi }) => ObjectApi.connect(kubeconfig));
    this.manager = `fieldManager=${manager}`;
  }

  async get(object: Reference): Promise<Manifest | undefined> {
    return manifest.optional().parse(await this.use((api) => api.read(copyOf(object))).catch(allowMissing));
  }

  /** Lists the objects of every namespace. */
  async list({ apiVersion, kind }: ObjectType): Promise<Manifest[]> {
    const { items } = await this.use((api) => api.list(apiVersion, kind));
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
    await this.use((api) => api.delete(copyOf(object), undefined, undefined, 0)).catch(allowMissing);
  }

  async mintToken(namespace: string, account: string, audiences: string[] = []): Promise<string> {
    const path = await this.path(ref({ apiVersion: 'v1', kind: 'ServiceAccount' }, account, namespace), 'token');
    const body = { spec: { audiences, expirationSeconds: 86_400 } };
    return tokenRequest.parse(await this.api.call('POST', path, { body })).status.token;
  }

  /** The lines of a watch of these objects, from now on. */
  async watch(type: ObjectType, namespace: string | undefined, labelSelector: string): Promise<Readable> {
    const path = `${await this.path(ref(type, '', namespace))}?${new URLSearchParams({ labelSelector })}`;
    const { resourceVersion } = listVersion.parse(await this.api.call('GET', path)).metadata;
    return this.use((api) => api.stream(`${path}&watch=true&timeoutSeconds=86400&resourceVersion=${resourceVersion}`));
  }

  async path(object: Reference, subresource?: string): Promise<string> {
    const path = await this.use((api) => api.pathOf(copyOf(object)));
    return subresource ? `${path}/${subresource}` : path;
  }

  async resourceOf({ apiVersion, kind }: ObjectType): Promise<ObjectType & { plural: string; namespaced: boolean }> {
    const { name, namespaced } = await this.use((api) => api.resource(apiVersion, kind));
    return { apiVersion, kind, plural: name, namespaced };
  }

  private async use<T>(request: (api: ObjectApi) => Promise<T>): Promise<T> {
    try {
      return await request(await this.connected);
    } catch (cause) {
      throw new PoolwardenError('Sandbox', messageOf(cause), { cause, status: (cause as { status?: number }).status });
    }
  }
}

/** The library writes a default namespace into the object that it is given. */
function copyOf(object: Reference): Reference {
  return ref(object, object.metadata.name, object.metadata.namespace);
}

export function allowMissing(error: unknown): undefined {
  if (!hasStatus(error, 404)) throw error;
  return undefined;
}
