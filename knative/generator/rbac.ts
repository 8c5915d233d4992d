import { distinct } from '../../shared/data.ts';
import type { Grant } from '../../shared/engine/access.ts';
import { EVENT_NAMESPACE, Events } from '../../shared/engine/announcer.ts';
import type { KnativeFunction } from '../../shared/engine/function.ts';
import type { Rule } from '../../shared/engine/rule.ts';
import { groupOf, kindId } from '../../shared/openshift/meta.ts';
import { DEFAULT_NAMESPACE } from '../../shared/settings.ts';
import { accountOf, type Document, LABEL, labelsOfSetting, resourcePath, serviceAccount } from './documents.ts';

const RBAC = 'rbac.authorization.k8s.io';

function binding(metadata: Document['metadata'], role: string, account: string): Document {
  const kind = metadata.namespace ? 'Role' : 'ClusterRole';
  return {
    apiVersion: `${RBAC}/v1`,
    kind: `${kind}Binding`,
    metadata,
    roleRef: { apiGroup: RBAC, kind, name: role },
    subjects: [{ kind: 'ServiceAccount', name: account, namespace: DEFAULT_NAMESPACE }],
  };
}

/** A role and its binding for each namespace that the grants name, and for the cluster. */
export function roles(
  name: string,
  account: string,
  grants: (Grant & { verbs: string[] })[],
  labels?: Record<string, string>,
): Document[] {
  return distinct(grants.map((grant) => grant.namespace)).flatMap((namespace) => {
    const metadata =
      typeof namespace === 'object'
        ? { name, namespace: namespace.usual, labels: { ...labels, ...labelsOfSetting(namespace) } }
        : { name, namespace, labels };
    const rules = grants
      .filter((grant) => grant.namespace === namespace)
      .map(({ resource, subresource, names, verbs }) => ({
        apiGroups: [groupOf(resource.apiVersion)],
        resources: [resourcePath(resource, subresource)],
        resourceNames: names,
        verbs,
      }));
    const role = { apiVersion: `${RBAC}/v1`, kind: namespace ? 'Role' : 'ClusterRole', metadata, rules };
    return [role, binding(metadata, name, account)];
  });
}

/** The Events of a namespaced key go into its own namespace, which the role that all functions share does not reach. */
function eventGrants({ keyKind, access }: Rule): (Grant & { verbs: string[] })[] {
  const reads = access.reads.filter(({ resource }) => resource.namespaced && kindId(resource) === kindId(keyKind));
  return distinct(reads.map((read) => read.namespace)).map((namespace) => ({
    resource: Events,
    namespace,
    verbs: ['create'],
  }));
}

/** Reading and writing are separate roles, so that observe mode can leave out the role that writes. */
export function functionRbac(fn: KnativeFunction): Document[] {
  const account = accountOf(fn.name);
  return [
    serviceAccount(account),
    binding({ name: `${account}-reviews` }, 'system:auth-delegator', account),
    binding({ name: `${account}-ledger`, namespace: DEFAULT_NAMESPACE }, 'poolwarden-ledger', account),
    binding({ name: `${account}-events`, namespace: EVENT_NAMESPACE }, 'poolwarden-events', account),
    ...fn.routes.flatMap(({ rule }) =>
      roles(`${account}-${rule.name}-events`, account, eventGrants(rule), { [LABEL.rule]: rule.name }),
    ),
    ...fn.routes.flatMap(({ rule }) =>
      (['reads', 'writes'] as const).flatMap((sort) =>
        roles(`${account}-${rule.name}-${sort}`, account, rule.access[sort], {
          [LABEL.rule]: rule.name,
          [LABEL.grants]: sort,
        }),
      ),
    ),
  ];
}
