import { distinct } from '../../shared/data.ts';
import type { Access, Grant } from '../../shared/engine/access.ts';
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

const apiVersion = 'admissionregistration.k8s.io/v1';
const OPERATIONS = { create: 'CREATE', patch: 'UPDATE', delete: 'DELETE' };
/** The ConfigMaps of the ledger are not limited. A selector costs each write to them less time than a condition would. */
const OUTSIDE_OWN_NAMESPACE = {
  matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: [DEFAULT_NAMESPACE] }],
};

type WriteGrant = Access['writes'][number];

/**
 * CEL that is true if another rule of the function may make this write. All of an account's policies apply to each of
 * its requests, so without this each rule's policy would deny what only its sibling writes.
 */
function allowedBySiblings(fn: KnativeFunction, own: WriteGrant): string[] {
  const idOf = ({ resource, subresource }: WriteGrant): string => `${kindId(resource)} ${subresource}`;
  return fn.routes
    .flatMap(({ rule }) => rule.access.writes)
    .filter((grant) => grant !== own && idOf(grant) === idOf(own))
    .map(({ verbs, limits }) => {
      const isItsVerb = `request.operation in ${JSON.stringify(verbs.map((verb) => OPERATIONS[verb]))}`;
      return [isItsVerb, ...limits.map(({ expression }) => `(${expression})`)].join(' && ');
    });
}

/** One policy for each thing that a rule of the function may write. It binds that function's account and nobody else. */
export function functionPolicies(fn: KnativeFunction): Document[] {
  const account = accountOf(fn.name);
  return fn.routes.flatMap(({ rule }) =>
    rule.access.writes.flatMap((grant) => {
      const { resource, subresource, verbs, limits } = grant;
      const siblings = allowedBySiblings(fn, grant).join(' || ');
      const name = `${account}-${rule.name}-${resource.plural}`;
      const metadata = { name, labels: { [LABEL.rule]: rule.name } };
      const resourceRule = {
        apiGroups: [groupOf(resource.apiVersion)],
        apiVersions: ['*'],
        resources: [resourcePath(resource, subresource)],
        operations: verbs.map((verb) => OPERATIONS[verb]),
      };
      const isOurs = `request.userInfo.username == 'system:serviceaccount:${DEFAULT_NAMESPACE}:${account}'`;
      const spec = {
        failurePolicy: 'Fail',
        matchConstraints: {
          resourceRules: [resourceRule],
          namespaceSelector: resource.kind === 'ConfigMap' ? OUTSIDE_OWN_NAMESPACE : undefined,
        },
        matchConditions: [{ name: 'our-account', expression: isOurs }],
        variables: siblings ? [{ name: 'allowedBySibling', expression: siblings }] : undefined,
        validations: limits.map(({ expression, message }) => ({
          expression: siblings ? `(${expression}) || variables.allowedBySibling` : expression,
          message: `Poolwarden ${message}`,
          reason: 'Forbidden',
        })),
      };
      return [
        { apiVersion, kind: 'ValidatingAdmissionPolicy', metadata, spec },
        {
          apiVersion,
          kind: 'ValidatingAdmissionPolicyBinding',
          metadata,
          spec: { policyName: name, validationActions: ['Deny'] },
        },
      ];
    }),
  );
}
