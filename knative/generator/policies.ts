import type { Access } from '../../shared/engine/access.ts';
import type { KnativeFunction } from '../../shared/engine/function.ts';
import { groupOf, kindId } from '../../shared/openshift/meta.ts';
import { DEFAULT_NAMESPACE } from '../../shared/settings.ts';
import { accountOf, type Document, LABEL, resourcePath } from './documents.ts';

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
