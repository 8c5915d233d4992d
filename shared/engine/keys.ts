import { PoolwardenError } from '../errors.ts';
import type { Resource } from '../openshift/meta.ts';

/** `namespace/name` for a namespaced kind, and the name alone for any other. */
export function keyOf(kind: Resource, { name, namespace }: { name: string; namespace: string }): string {
  return kind.namespaced ? `${namespace}/${name}` : name;
}

export function splitKey(key: string): { name: string; namespace: string | undefined } {
  const slash = key.indexOf('/');
  return { name: key.slice(slash + 1), namespace: slash < 0 ? undefined : key.slice(0, slash) };
}

/** Throws for a key that no request could be made for. A masked name from a dump, such as `REDACTED-0`, is fine. */
export function checkKey(key: string, kind: Resource): void {
  const parts = key.split('/');
  if (parts.length === (kind.namespaced ? 2 : 1) && !parts.some((part) => /^\.{0,2}$|%/.test(part))) return;
  const form = kind.namespaced ? 'namespace/name' : 'a name';
  const problem = `${JSON.stringify(key)} cannot name a ${kind.kind}: expected ${form}, with no other slash and no percent sign.`;
  throw new PoolwardenError('BadData', `${problem} Correct the object that gives this name.`);
}
