import { distinct } from '../../shared/data.ts';
import type { KnativeFunction, Trigger } from '../../shared/engine/function.ts';
import { DEFAULT_NAMESPACE } from '../../shared/settings.ts';
import { roles } from './access.ts';
import { accountOf, componentLabel, type Document, LABEL, labelsOfSetting, serviceAccount } from './documents.ts';

export function functionService(fn: KnativeFunction): Document {
  const grants = fn.routes.flatMap(({ rule }) => [...rule.access.reads, ...rule.access.writes]);
  const namespaceSettings = distinct(
    grants.flatMap(({ namespace }) => (typeof namespace === 'object' ? [namespace] : [])),
  );
  const container = {
    // components/settings gives the real name.
    image: 'poolwarden',
    args: ['serve', fn.name],
    env: [
      { name: 'LOG_LEVEL', value: 'info' },
      ...namespaceSettings.map(({ variable, usual }) => ({ name: variable, value: usual })),
    ],
    // From the measurements in docs/performance.md.
    resources: { requests: { cpu: '50m', memory: '100Mi' }, limits: { memory: '512Mi' } },
    // `periodSeconds` is left out on purpose: Knative then probes very often while the pod starts.
    readinessProbe: { httpGet: { path: '/health/readiness' } },
    livenessProbe: { httpGet: { path: '/health/liveness' }, periodSeconds: 30, timeoutSeconds: 10 },
    securityContext: {
      runAsNonRoot: true,
      readOnlyRootFilesystem: true,
      allowPrivilegeEscalation: false,
      capabilities: { drop: ['ALL'] },
      seccompProfile: { type: 'RuntimeDefault' },
    },
  };
  const labels = {
    'networking.knative.dev/visibility': 'cluster-local',
    // `kn func list` and the console know a function by these.
    'function.knative.dev': 'true',
    'function.knative.dev/name': fn.name,
    'function.knative.dev/runtime': 'typescript',
    ...Object.fromEntries(namespaceSettings.flatMap((setting) => Object.entries(labelsOfSetting(setting)))),
  };
  return {
    apiVersion: 'serving.knative.dev/v1',
    kind: 'Service',
    metadata: { name: fn.name, namespace: DEFAULT_NAMESPACE, labels },
    spec: {
      template: {
        metadata: { labels: componentLabel(fn.name), annotations: { 'autoscaling.knative.dev/max-scale': '2' } },
        spec: { serviceAccountName: accountOf(fn.name), timeoutSeconds: 300, containers: [container] },
      },
    },
  };
}

const apiVersion = 'sources.knative.dev/v1';

function sinkOf({ name }: KnativeFunction): object {
  return { ref: { apiVersion: 'serving.knative.dev/v1', kind: 'Service', name } };
}

function sourceAccountOf({ name }: KnativeFunction): string {
  return `${accountOf(name)}-source`;
}

function labelsOf(onlyOn: Trigger['onlyOn']): Record<string, string> | undefined {
  return onlyOn && { [LABEL.onlyOn]: onlyOn };
}

function namespaceSelectorOf({ resource, namespace, namespaceLabels }: Trigger): object | undefined {
  if (!resource.namespaced) return undefined;
  const name = typeof namespace === 'object' ? namespace.usual : namespace;
  return { matchLabels: name ? { 'kubernetes.io/metadata.name': name } : namespaceLabels };
}

/**
 * Each source keeps an adapter pod running, so triggers share one where they can. An adapter skips a kind that is
 * absent, but exits if a whole API version is. So only the kinds of one API version share a source.
 */
export function apiServerSources(fn: KnativeFunction, version: 'apiVersion' | 'olderApiVersion'): Document[] {
  const triggers = fn.triggers.filter(({ resource }) => resource[version]);
  const sharing = (trigger: Trigger): string =>
    JSON.stringify([
      (trigger.sharesSourceWith ?? trigger.resource)[version],
      namespaceSelectorOf(trigger),
      trigger.onlyOn,
    ]);
  return triggers.flatMap((first) => {
    const together = triggers.filter((other) => sharing(other) === sharing(first));
    if (together[0] !== first) return [];
    const suffix = version === 'apiVersion' ? '' : `-${first.resource[version]?.split('/')[1]}`;
    const name = `${fn.name}-${first.resource.plural}${suffix}`;
    const spec = {
      mode: 'Reference',
      serviceAccountName: sourceAccountOf(fn),
      namespaceSelector: namespaceSelectorOf(first),
      resources: together.map(({ resource, labels }) => ({
        apiVersion: resource[version],
        kind: resource.kind,
        selector: labels && { matchLabels: labels },
      })),
      sink: sinkOf(fn),
    };
    const ofSetting = typeof first.namespace === 'object' ? labelsOfSetting(first.namespace) : {};
    const metadata = { name, namespace: DEFAULT_NAMESPACE, labels: { ...labelsOf(first.onlyOn), ...ofSetting } };
    return [{ apiVersion, kind: 'ApiServerSource', metadata, spec }];
  });
}

/** The timer is labelled as spare if a function with more rules sweeps all of this one's, at least as often. */
function pingSource(fn: KnativeFunction, all: KnativeFunction[]): Document {
  const sweeper = all.find(
    (other) =>
      other.routes.length > fn.routes.length &&
      other.sweepMinutes <= fn.sweepMinutes &&
      fn.routes.every(({ rule }) => other.routes.some((route) => route.rule === rule)),
  );
  return {
    apiVersion,
    kind: 'PingSource',
    metadata: { name: fn.name, namespace: DEFAULT_NAMESPACE, labels: sweeper && { [LABEL.alsoSweptBy]: sweeper.name } },
    spec: { schedule: `*/${fn.sweepMinutes} * * * *`, sink: sinkOf(fn) },
  };
}

export function functionSources(fn: KnativeFunction, all: KnativeFunction[]): Document[] {
  const account = sourceAccountOf(fn);
  const sourceRoles = distinct(fn.triggers.map(({ onlyOn }) => onlyOn)).flatMap((onlyOn) => {
    // The adapter needs no `get`, but Knative checks for it before starting one.
    const grants = fn.triggers
      .filter((trigger) => trigger.onlyOn === onlyOn)
      .map(({ resource, namespace }) => ({ resource, namespace, verbs: ['get', 'list', 'watch'] }));
    return roles(account, account, grants, labelsOf(onlyOn));
  });
  return [serviceAccount(account), ...sourceRoles, ...apiServerSources(fn, 'apiVersion'), pingSource(fn, all)];
}
