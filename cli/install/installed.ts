import { functionNames } from '../../functions/index.ts';
import type { Api } from '../../shared/cluster/api.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import type { Query } from '../../shared/cluster/object-source.ts';
import { type KubeObject, kindId, onlyMetadataOf, type Resource } from '../../shared/openshift/meta.ts';
import { withLabels } from '../../shared/openshift/selectors.ts';
import { DEFAULT_NAMESPACE } from '../../shared/settings.ts';

/** An object that some release of Poolwarden has installed, or that this one would. */
export interface Part extends KubeObject {
  resource: Resource;
}

export function idOf({ resource, metadata }: Part): string {
  return `${kindId(resource)}/${metadata.namespace}/${metadata.name}`;
}

const OUR_LABELS = { 'app.kubernetes.io/part-of': 'poolwarden', 'app.kubernetes.io/managed-by': 'kustomize' };

// Release 0.1 set no labels, so only their names tell its objects.
const FUNCTION = `(${functionNames.join('|')})`;
const OF_A_RULE = '(upgrade-pod|rte-config|numa-status|rollout|latency-profile)-[a-z]+';
const GENERATED_IN_0_1 = new RegExp(`^poolwarden-${FUNCTION}(-(source|events|ledger|reviews|${OF_A_RULE}))?$`);
const WATCHED =
  '(pods|machineconfigpools|kubeletconfigs|configmaps|numaresourcesoperators|nodes|machineos(builds|configs))';
const KNATIVE_IN_0_1 = new RegExp(`^${FUNCTION}(-${WATCHED}(-v1alpha1)?)?$`);
/** The kinds that had each of the other names. */
const OTHERS_IN_0_1: Record<string, string[]> = {
  'poolwarden/poolwarden': ['PrometheusRule'],
  'poolwarden/poolwarden-retry': ['ServiceAccount'],
  'poolwarden/poolwarden-invoke': ['Role', 'RoleBinding'],
  'poolwarden/poolwarden-operator': ['Role'],
  'poolwarden/poolwarden-ledger': ['Role'],
  'poolwarden/poolwarden-status': ['CronJob', 'ServiceAccount', 'Role', 'RoleBinding'],
  'default/poolwarden-events': ['Role'],
  '/poolwarden-rte-hold': ['ValidatingAdmissionPolicy', 'ValidatingAdmissionPolicyBinding'],
};

/** What is installed, in the order of `kinds`. The ledger is no part of it, and neither is what Knative or a person added. */
export async function listInstalled(api: Api, kinds: Resource[]): Promise<Part[]> {
  const reader = new LiveReader(api);
  const lists = kinds.map(async (resource) =>
    (await reader.list(onlyMetadataOf(resource), whereToLook(resource))).map(({ metadata }) => ({
      resource,
      metadata,
    })),
  );
  const parts = (await Promise.all(lists)).flat().filter(isOurs);
  // A person may have made the namespace, to build the image in it.
  return parts.every((part) => part.resource.kind === 'Namespace' && !hasOurLabels(part)) ? [] : parts;
}

function whereToLook({ kind }: Resource): Query {
  if (kind === 'ConfigMap') return { selector: withLabels(OUR_LABELS) };
  return kind.startsWith('Role') ? {} : { namespace: DEFAULT_NAMESPACE };
}

function hasOurLabels({ metadata }: Part): boolean {
  return Object.entries(OUR_LABELS).every(([key, value]) => metadata.labels[key] === value);
}

function isOurs(part: Part): boolean {
  const { kind, apiVersion } = part.resource;
  const { name, namespace, labels, ownerReferences } = part.metadata;
  // Knative copies a function's labels to the objects that it makes for it.
  if (ownerReferences.length > 0 || 'serving.knative.dev/route' in labels) return false;
  if (kind === 'Namespace') return name === DEFAULT_NAMESPACE;
  if (hasOurLabels(part)) return true;
  if (apiVersion.includes('knative')) return KNATIVE_IN_0_1.test(name);
  return GENERATED_IN_0_1.test(name) || !!OTHERS_IN_0_1[`${namespace}/${name}`]?.includes(kind);
}
