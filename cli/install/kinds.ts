import * as z from 'zod';
import { type Api, rootOf } from '../../shared/cluster/api.ts';
import { distinct } from '../../shared/data.ts';
import { hasStatus } from '../../shared/errors.ts';
import { AdmissionBindings, AdmissionPolicies } from '../../shared/openshift/admission.ts';
import { ConfigMaps, Namespaces } from '../../shared/openshift/core.ts';
import { ApiServerSources, KnativeServices, PingSources } from '../../shared/openshift/knative.ts';
import type { Resource } from '../../shared/openshift/meta.ts';

const RBAC = 'rbac.authorization.k8s.io/v1';
const MONITORING = 'monitoring.coreos.com/v1';
const resource = (apiVersion: string, kind: string, namespaced = true): Resource => ({
  apiVersion,
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespaced,
});
export const ServiceAccounts: Resource = resource('v1', 'ServiceAccount');

/**
 * Every kind that a release has installed with our labels, in the order of applying. So a policy confines an account before a binding
 * gives it rights, and a function has its rights before it gets events. They are removed in the opposite order.
 */
export const INSTALLED_KINDS: Resource[] = [
  Namespaces,
  AdmissionPolicies,
  AdmissionBindings,
  ServiceAccounts,
  resource(RBAC, 'ClusterRole', false),
  resource(RBAC, 'Role'),
  ConfigMaps,
  resource('v1', 'Service'),
  resource(MONITORING, 'ServiceMonitor'),
  resource(MONITORING, 'PrometheusRule'),
  resource(RBAC, 'ClusterRoleBinding', false),
  resource(RBAC, 'RoleBinding'),
  resource('apps/v1', 'Deployment'),
  KnativeServices,
  ApiServerSources,
  PingSources,
];

const discovery = z.object({ resources: z.array(z.object({ name: z.string() })) });

/** Those of the resources that the API server has, in exactly that version. */
export async function servedOf(api: Api, resources: Resource[]): Promise<Resource[]> {
  const namesIn = async (apiVersion: string): Promise<string[]> => {
    try {
      const found = await api.call('GET', rootOf(apiVersion));
      return discovery.parse(found).resources.map(({ name }) => `${apiVersion}/${name}`);
    } catch (error) {
      if (hasStatus(error, 404)) return [];
      throw error;
    }
  };
  const names = (await Promise.all(distinct(resources.map(({ apiVersion }) => apiVersion)).map(namesIn))).flat();
  return resources.filter(({ apiVersion, plural }) => names.includes(`${apiVersion}/${plural}`));
}
