import type { KubeObject, Resource } from '../openshift/meta.ts';

interface JsonPatchOperation {
  op: 'replace';
  path: string;
  value: unknown;
}

interface MergePatch {
  metadata?: {
    annotations?: Record<string, string | null>;
    labels?: Record<string, string>;
    ownerReferences?: unknown[] | null;
    resourceVersion?: string;
  };
  [field: string]: unknown;
}

interface Target {
  resource: Resource;
  name: string;
  namespace?: string;
  /** The field manager of a patch, if it is not the usual one. */
  manager?: string;
}

interface Existing extends Target {
  uid: string;
  resourceVersion: string;
}

/** A write as data. The builders below are the only way to make one, so none lacks its precondition. */
export type Write =
  | (Target & { verb: 'create'; object: unknown })
  | (Existing & { verb: 'patch'; subresource?: 'status'; patch: MergePatch | JsonPatchOperation[] })
  | (Existing & { verb: 'delete' });

/** An object as it was read. */
interface Versioned {
  metadata: Pick<KubeObject['metadata'], 'name' | 'namespace' | 'uid' | 'resourceVersion'>;
}

function existing(resource: Resource, { metadata }: Versioned): Existing {
  const { name, namespace, uid, resourceVersion } = metadata;
  return { resource, name, ...(resource.namespaced && { namespace }), uid, resourceVersion };
}

export function create<T extends { metadata: { name: string; namespace: string } }>(
  resource: Resource,
  body: T,
): Write {
  const { name, namespace } = body.metadata;
  const object = { apiVersion: resource.apiVersion, kind: resource.kind, ...body };
  return { verb: 'create', resource, name, namespace, object };
}

export function mergePatch(resource: Resource, object: Versioned, patch: MergePatch, subresource?: 'status'): Write {
  const metadata = { ...patch.metadata, resourceVersion: object.metadata.resourceVersion };
  return { verb: 'patch', ...existing(resource, object), subresource, patch: { ...patch, metadata } };
}

/**
 * A JSON patch that replaces one value. It also sets the `resourceVersion`, so that a stale patch gets a 409 and is
 * planned again. A failed `test` operation would get a 422 instead.
 */
export function replaceValue(resource: Resource, object: Versioned, path: string, value: unknown): Write {
  const patch: JsonPatchOperation[] = [
    { op: 'replace', path: '/metadata/resourceVersion', value: object.metadata.resourceVersion },
    { op: 'replace', path, value },
  ];
  return { verb: 'patch', ...existing(resource, object), patch };
}

export function remove(resource: Resource, object: Versioned): Write {
  return { verb: 'delete', ...existing(resource, object) };
}
