import { PoolwardenError } from '../errors.ts';
import { type Resource, resourceName } from '../openshift/meta.ts';
import { pathOf } from './api.ts';

/** Says what the files lack, and gives the command that collects it. `what` replaces the usual description. */
export function notCollected(
  kind: Resource,
  { name, namespace, what }: { name?: string; namespace?: string; what?: string } = {},
): PoolwardenError {
  const lacking =
    what ?? `${name ? `${kind.kind} ${name}` : kind.plural}${namespace ? ` of namespace ${namespace}` : ''}`;
  const safeNamespace = namespace && /^[-a-z0-9]+$/.test(namespace) ? namespace : '';
  const cure = `Add the output of: oc get ${resourceName(kind)}${safeNamespace && ` -n ${safeNamespace}`} -o yaml`;
  // An empty list from `oc get` does not name its kind, so it cannot prove that there are none. These outputs can.
  const proof = kind.namespaced
    ? `oc adm inspect ns/${safeNamespace || '<namespace>'}`
    : `oc get --raw ${pathOf(kind)}`;
  const ifNone = name || what ? '' : ` If there are none, the output of \`${proof}\` shows that.`;
  return new PoolwardenError('NotCollected', `The files lack ${lacking}.${ifNone} ${cure}`);
}
