import * as z from 'zod';
import { type Api, rootOf } from '../../shared/cluster/api.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import type { Query } from '../../shared/cluster/object-source.ts';
import { distinct } from '../../shared/data.ts';
import { hasStatus } from '../../shared/errors.ts';
import { LEDGER_LABEL } from '../../shared/ledger/store.ts';
import { AdmissionBindings, AdmissionPolicies } from '../../shared/openshift/admission.ts';
import { ConfigMaps, Namespaces } from '../../shared/openshift/core.ts';
import { ApiServerSources, KnativeServices, PingSources } from '../../shared/openshift/knative.ts';
import { type KubeObject, kindId, onlyMetadataOf, type Resource } from '../../shared/openshift/meta.ts';
import { withLabels } from '../../shared/openshift/selectors.ts';
import { BASELINES } from '../../shared/rules/canary/observe.ts';
import { DEFAULT_NAMESPACE } from '../../shared/settings.ts';

/** An object that some release of Poolwarden has installed, or that this one would. */
export interface Part extends KubeObject {
  resource: Resource;
}

export function idOf({ resource, metadata }: Part): string {
  return `${kindId(resource)}/${metadata.namespace}/${metadata.name}`;
}

export const OUR_LABELS = { 'app.kubernetes.io/part-of': 'poolwarden', 'app.kubernetes.io/managed-by': 'kustomize' };

/**
 * What is installed, in the order of `kinds`. The namespace is no part of it, because it may hold a person's objects.
 * Neither is the ledger, the history, or what Knative or a person added.
 */
export async function listInstalled(api: Api, kinds: Resource[]): Promise<Part[]> {
  const selector = withLabels(OUR_LABELS);
  const lists = kinds
    .filter((resource) => resource !== Namespaces)
    .map((resource) => {
      const isElsewhereToo = resource === ConfigMaps || resource.kind.startsWith('Role');
      return partsOf(api, resource, isElsewhereToo ? { selector } : { selector, namespace: DEFAULT_NAMESPACE });
    });
  return (await Promise.all(lists)).flat().filter((part) => !isMadeByAController(part));
}

/** With the baselines of canaries. */
export async function listLedger(api: Api): Promise<Part[]> {
  const lists = [LEDGER_LABEL, BASELINES.label].map((label) =>
    partsOf(api, ConfigMaps, { namespace: DEFAULT_NAMESPACE, selector: withLabels({ [label]: 'true' }) }),
  );
  return (await Promise.all(lists)).flat();
}

async function partsOf(api: Api, resource: Resource, query: Query): Promise<Part[]> {
  const objects = await new LiveReader(api).list(onlyMetadataOf(resource), query);
  return objects.map(({ metadata }) => ({ resource, metadata }));
}

/** Knative copies a function's labels to the objects that it makes for it. */
function isMadeByAController({ metadata }: Part): boolean {
  return metadata.ownerReferences.length > 0 || 'serving.knative.dev/route' in metadata.labels;
}

export function hasOurLabels({ metadata }: KubeObject): boolean {
  return Object.entries(OUR_LABELS).every(([key, value]) => metadata.labels[key] === value);
}

/** The object that has the part's name in the cluster, whoever made it. */
export async function findPart(api: Api, { resource, metadata }: Part): Promise<Part | undefined> {
  const found = await new LiveReader(api).get(onlyMetadataOf(resource), metadata.name, metadata.namespace);
  return found && { resource, metadata: found.metadata };
}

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
