import { PoolwardenError } from '../errors.ts';
import { type Api, pathOf } from './api.ts';
import type { Write } from './planned-writes.ts';

/** Every write to a cluster goes through here. Returns the API server's answer. */
export async function send(api: Api, write: Write): Promise<unknown> {
  const { resource, namespace, name } = write;
  if (write.verb === 'create') return api.call('POST', pathOf(resource, namespace), { body: write.object });

  const { uid, resourceVersion } = write;
  // The API server reads an empty precondition as none.
  if (!uid || !resourceVersion) {
    throw new PoolwardenError('BadData', `${resource.kind} ${name} has no UID or version to make a write depend on.`);
  }
  if (write.verb === 'delete') {
    const body = { apiVersion: 'v1', kind: 'DeleteOptions', preconditions: { uid, resourceVersion } };
    return api.call('DELETE', pathOf(resource, namespace, name), { body });
  }
  const contentType = Array.isArray(write.patch) ? 'application/json-patch+json' : 'application/merge-patch+json';
  return api.call('PATCH', pathOf(resource, namespace, name, write.subresource), { body: write.patch, contentType });
}
