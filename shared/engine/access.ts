import type { Kind, Resource } from '../openshift/meta.ts';
import type { NamespaceSetting } from '../settings.ts';

export interface Grant {
  resource: Resource;
  subresource?: 'status';
  /** Without it, the whole cluster. A setting here must also be among the rule's `settings`. */
  namespace?: string | NamespaceSetting;
  names?: string[];
}

export interface ReadGrant extends Grant {
  resource: Kind;
  verbs: ('get' | 'list')[];
  /**
   * For a grant on the whole cluster: whether the rule needs this namespace. `-f` skips the others in a must-gather.
   */
  mattersIn?(namespace: string): boolean;
}

/** A CEL expression that an admission policy requires of Poolwarden's own writes. */
export interface Limit {
  expression: string;
  message: string;
}

/** A rule's API access, declared once. Its roles and admission policies are generated from this. */
export interface Access {
  reads: ReadGrant[];
  writes: (Grant & { verbs: ('create' | 'patch' | 'delete')[]; limits: Limit[] })[];
}

/**
 * CEL that is true if two maps differ only in `keys`. It lists what may change, so a field added later is protected.
 */
export function sameExcept(after: string, before: string, keys: string[]): string {
  const free = `k in [${keys.map((key) => `'${key}'`).join(', ')}]`;
  return `${after}.all(k, ${free} || (k in ${before} && ${after}[k] == ${before}[k])) && ${before}.all(k, ${free} || k in ${after})`;
}

/** CEL that is true if an update changes nothing but `keys` in the map at `path` of the object. */
export function changesOnly(path: string, keys: string[]): string {
  const at = (root: string): string =>
    path ? `dyn(${root}).?${path.replaceAll('.', '.?')}.orValue({})` : `dyn(${root})`;
  return sameExcept(at('object'), at('oldObject'), keys);
}

/** Limits an update to some top-level fields, annotations and labels. With `owners`, add a limit on those yourself. */
export function onlyChange(may: {
  fields?: string[];
  annotations?: string[];
  labels?: string[];
  owners?: boolean;
}): Limit[] {
  const { fields = [], annotations = [], labels = [], owners = false } = may;
  const limit = (path: string, keys: string[], message: string): Limit => ({
    expression: `request.operation != 'UPDATE' || (${changesOnly(path, keys)})`,
    message,
  });
  const only = (what: string, names: string[]): string =>
    names.length > 0 ? `may not change any ${what} except ${names.join(', ')}` : `may not change any ${what}`;
  return [
    limit('', ['metadata', ...fields], only('top-level field', ['metadata', ...fields])),
    limit(
      'metadata',
      ['annotations', 'labels', 'generation', 'managedFields', ...(owners ? ['ownerReferences'] : [])],
      `may not change any ${owners ? '' : 'owner or '}finalizer`,
    ),
    limit('metadata.annotations', annotations, only('annotation', annotations)),
    limit('metadata.labels', labels, only('label', labels)),
  ];
}
