import type { KnativeFunction, Trigger } from '../../shared/engine/function.ts';
import { DEFAULT_NAMESPACE } from '../../shared/settings.ts';
import { accountOf, type Document, serviceAccount } from './documents.ts';
import { roles } from './rbac.ts';

const apiVersion = 'sources.knative.dev/v1';

function sinkOf({ name }: KnativeFunction): object {
  return { ref: { apiVersion: 'serving.knative.dev/v1', kind: 'Service', name } };
}

function sourceAccountOf({ name }: KnativeFunction): string {
  return `${accountOf(name)}-source`;
}

export function apiServerSource(
  fn: KnativeFunction,
  { resource, labels, namespace }: Trigger,
  version = resource.apiVersion,
): Document {
  const suffix = version === resource.apiVersion ? '' : `-${version.split('/')[1]}`;
  const namespaces = namespace ? { matchLabels: { 'kubernetes.io/metadata.name': namespace } } : {};
  return {
    apiVersion,
    kind: 'ApiServerSource',
    metadata: { name: `${fn.name}-${resource.plural}${suffix}`, namespace: DEFAULT_NAMESPACE },
    spec: {
      mode: 'Reference',
      serviceAccountName: sourceAccountOf(fn),
      namespaceSelector: resource.namespaced ? namespaces : undefined,
      resources: [{ apiVersion: version, kind: resource.kind, selector: labels && { matchLabels: labels } }],
      sink: sinkOf(fn),
    },
  };
}

export function functionSources(fn: KnativeFunction): Document[] {
  const account = sourceAccountOf(fn);
  // The adapter needs no `get`, but Knative checks for it before starting one.
  const grants = fn.triggers.map(({ resource, namespace }) => ({
    resource,
    namespace,
    verbs: ['get', 'list', 'watch'],
  }));
  const ping = {
    apiVersion,
    kind: 'PingSource',
    metadata: { name: fn.name, namespace: DEFAULT_NAMESPACE },
    spec: { schedule: `*/${fn.sweepMinutes} * * * *`, sink: sinkOf(fn) },
  };
  return [
    serviceAccount(account),
    ...roles(account, account, grants),
    ...fn.triggers.map((trigger) => apiServerSource(fn, trigger)),
    ping,
  ];
}
