import { distinct } from '../../shared/data.ts';
import type { KnativeFunction } from '../../shared/engine/function.ts';
import { DEFAULT_NAMESPACE } from '../../shared/settings.ts';
import { accountOf, componentLabel, type Document, labelsOfSetting } from './documents.ts';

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
