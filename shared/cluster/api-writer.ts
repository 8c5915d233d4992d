import { PoolwardenError } from '../errors.ts';
import { type Api, acceptMetadata, pathOf } from './api.ts';
import type { Write } from './planned-writes.ts';

interface WriteOptions {
  /** With `metadata`, the API server does not send the whole object back. */
  answer?: 'metadata';
}

/** How the engine and the ledger change a cluster. Unit tests pass in a stand-in. */
export interface Writer {
  /** Resolves to the API server's answer. A refusal is thrown as a `PoolwardenError` that has the HTTP status. */
  send(write: Write, options?: WriteOptions): Promise<unknown>;
}

/** Every write to a real cluster goes through here. */
export function apiWriter(api: Api): Writer {
  return { send: (write, options) => send(api, write, options) };
}

async function send(api: Api, write: Write, { answer }: WriteOptions = {}): Promise<unknown> {
  const accept = answer && acceptMetadata('PartialObjectMetadata');
  const { resource, namespace, name } = write;
  if (write.verb === 'create') return api.call('POST', pathOf(resource, namespace), { body: write.object, accept });

  const { uid, resourceVersion } = write;
  // The API server reads an empty precondition as none.
  if (!uid || !resourceVersion) {
    throw new PoolwardenError(
      'BadData',
      `${resource.kind} ${name} has no UID or no resourceVersion, so Poolwarden cannot write to it safely.`,
    );
  }
  if (write.verb === 'delete') {
    const body = { apiVersion: 'v1', kind: 'DeleteOptions', preconditions: { uid, resourceVersion } };
    return api.call('DELETE', pathOf(resource, namespace, name), { body });
  }
  const contentType = Array.isArray(write.patch) ? 'application/json-patch+json' : 'application/merge-patch+json';
  const query = write.manager ? `?fieldManager=${write.manager}` : '';
  return api.call('PATCH', pathOf(resource, namespace, name, write.subresource) + query, {
    body: write.patch,
    contentType,
    accept,
  });
}
