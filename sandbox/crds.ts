import { ruleKinds } from '../functions/index.ts';
import { ClusterVersions } from '../shared/openshift/cluster-version.ts';
import { ApiServerSources, KnativeRevisions, KnativeServices, PingSources } from '../shared/openshift/knative.ts';
import { groupOf, type Resource } from '../shared/openshift/meta.ts';
import type { Manifest } from './manifest.ts';

const OTHERS: Resource[] = [
  ClusterVersions,
  KnativeServices,
  KnativeRevisions,
  ApiServerSources,
  PingSources,
  { apiVersion: 'monitoring.coreos.com/v1', kind: 'PrometheusRule', plural: 'prometheusrules', namespaced: true },
  { apiVersion: 'monitoring.coreos.com/v1', kind: 'ServiceMonitor', plural: 'servicemonitors', namespaced: true },
];

const SHORT_NAMES: Record<string, string[]> = { Service: ['ksvc'], MachineConfigPool: ['mcp'], MachineConfig: ['mc'] };

/** A stand-in for a real CRD. It has the right names and the status subresource, but no schema. */
function minimalCrd({ apiVersion, kind, plural, namespaced }: Resource): Manifest {
  const group = groupOf(apiVersion);
  const version = {
    name: apiVersion.slice(group.length + 1),
    served: true,
    storage: true,
    subresources: kind === 'MachineConfig' ? {} : { status: {} },
    schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, plural, shortNames: SHORT_NAMES[kind] },
      scope: namespaced ? 'Namespaced' : 'Cluster',
      versions: [version],
    },
  };
}

// Of the kinds that rules use, those of Kubernetes itself have no dot in their group.
export const minimalCrds: Manifest[] = [
  ...ruleKinds.filter(({ apiVersion }) => apiVersion.includes('.')),
  ...OTHERS,
].map(minimalCrd);
