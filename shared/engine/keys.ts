import { isObjectName, type Resource } from '../openshift/meta.ts';

/** `namespace/name` for a namespaced kind, and the name alone for any other. */
export function keyOf(kind: Resource, { name, namespace }: { name: string; namespace: string }): string {
  return kind.namespaced ? `${namespace}/${name}` : name;
}

export function splitKey(key: string): { name: string; namespace: string | undefined } {
  const slash = key.indexOf('/');
  return { name: key.slice(slash + 1), namespace: slash < 0 ? undefined : key.slice(0, slash) };
}

/** Whether a name that a person gave is `name` or `namespace/name`, as Kubernetes spells those. */
export function isWellFormedKey(key: string): boolean {
  const { name, namespace } = splitKey(key);
  return isObjectName(name) && (namespace === undefined || isObjectName(namespace));
}
