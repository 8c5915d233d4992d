import { firstIssue, PoolwardenError } from '../errors.ts';
import { Namespaces } from '../openshift/core.ts';
import { groupOf, type Kind, type KubeObject, type Resource } from '../openshift/meta.ts';
import type { Selector } from '../openshift/selectors.ts';
import { pathOf } from './api.ts';

export interface Query {
  namespace?: string;
  selector?: Selector;
}

/** All that a rule may do while it observes. An absent CRD reads as no objects. */
export interface Reader {
  /** A dump was taken from a cluster and may be partial; manifests were written by hand. */
  readonly source: 'cluster' | 'dump' | 'manifests';
  get<T extends KubeObject>(kind: Kind<T>, name: string, namespace?: string): Promise<T | undefined>;
  list<T extends KubeObject>(kind: Kind<T>, query?: Query): Promise<T[]>;
  /** Whether finding nothing of this kind means that there is nothing. Always true of a cluster. */
  covers(kind: Resource, namespace?: string): boolean;
}

export function parseObject<T extends KubeObject>(kind: Kind<T>, raw: unknown, origin = 'the cluster'): T {
  const { data, error } = kind.schema.safeParse(raw);
  if (!error) return data;
  const name = (raw as Partial<KubeObject> | undefined)?.metadata?.name ?? 'without a name';
  throw new PoolwardenError('BadData', `${kind.kind} ${name} in ${origin} is malformed at ${firstIssue(error)}.`);
}

export function notCollected(kind: Resource, { name, namespace }: { name?: string; namespace?: string } = {}): never {
  const resource = [kind.plural, groupOf(kind.apiVersion)].filter(Boolean).join('.');
  const what = `${name ? `${kind.kind} ${name}` : kind.plural}${namespace ? ` of namespace ${namespace}` : ''}`;
  const safeNamespace = namespace && /^[-a-z0-9]+$/.test(namespace) ? namespace : '';
  const cure = `Add the output of: oc get ${resource}${safeNamespace && ` -n ${safeNamespace}`} -o yaml`;
  // An empty answer of `oc get` does not say what it is empty of.
  const proof = kind.namespaced
    ? `oc adm inspect ns/${safeNamespace || '<namespace>'}`
    : `oc get --raw ${pathOf(kind)}`;
  throw new PoolwardenError(
    'NotCollected',
    `The files lack ${what}. ${cure}${name ? '' : ` (or, if there are none, of: ${proof})`}`,
  );
}

export function requireCovered(reader: Reader, kind: Resource, namespace?: string): void {
  if (!reader.covers(kind, namespace)) notCollected(kind, { namespace });
}

/** For an object that something else refers to: files that lack it are incomplete, whatever else they hold. */
export async function getReferenced<T extends KubeObject>(
  reader: Reader,
  kind: Kind<T>,
  name: string,
): Promise<T | undefined> {
  const object = await reader.get(kind, name);
  if (!object && reader.source !== 'cluster') notCollected(kind, { name });
  return object;
}

/** False if the namespace is absent or terminating. Files rarely hold Namespace objects, so there it is presumed. */
export async function isNamespaceActive(reader: Reader, name: string): Promise<boolean> {
  const namespace = await reader.get(Namespaces, name);
  return namespace ? !namespace.metadata.deletionTimestamp : reader.source !== 'cluster';
}
