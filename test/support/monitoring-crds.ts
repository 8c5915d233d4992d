import { minimalCrd } from '../../sandbox/crds.ts';

/** Stand-ins for the Prometheus Operator's CRDs. */
export const monitoringCrds = ['PrometheusRule', 'ServiceMonitor'].map((kind) =>
  minimalCrd({ apiVersion: 'monitoring.coreos.com/v1', kind, plural: `${kind.toLowerCase()}s`, namespaced: true }),
);
