import type { KnativeFunction } from '../../shared/engine/function.ts';
import { DEFAULT_NAMESPACE, DEFAULT_NUMA_NAMESPACE } from '../../shared/settings.ts';
import { accountOf, type Document, LABEL } from './documents.ts';

export function functionService(fn: KnativeFunction): Document {
  const usesNuma = fn.routes.some(({ rule }) =>
    rule.access.reads.some((grant) => grant.namespace === DEFAULT_NUMA_NAMESPACE),
  );
  const container = {
    // components/settings gives the real name.
    image: 'poolwarden',
    args: ['serve', fn.name],
    env: [
      { name: 'LOG_LEVEL', value: 'info' },
      ...(usesNuma ? [{ name: 'NUMA_NAMESPACE', value: DEFAULT_NUMA_NAMESPACE }] : []),
    ],
    // From the measurements in docs/performance.md.
    resources: { requests: { cpu: '50m', memory: '100Mi' }, limits: { memory: '512Mi' } },
    // Without `periodSeconds`, Knative polls fast at start.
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
    ...(usesNuma && { [LABEL.numaNamespace]: 'true' }),
  };
  return {
    apiVersion: 'serving.knative.dev/v1',
    kind: 'Service',
    metadata: { name: fn.name, namespace: DEFAULT_NAMESPACE, labels },
    spec: {
      template: {
        metadata: { annotations: { 'autoscaling.knative.dev/max-scale': '2' } },
        spec: { serviceAccountName: accountOf(fn.name), timeoutSeconds: 300, containers: [container] },
      },
    },
  };
}
