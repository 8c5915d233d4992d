import * as z from 'zod';
import { MCO } from '../openshift/core.ts';
import { type Kind, kindId, nameOf, type Resource, section, text } from '../openshift/meta.ts';
import { type Manifest, manifestBody } from './manifest.ts';

/**
 * How a proposed object is judged. Poolwarden works out the effect of a `modelled` kind. So it does for a `source`, from
 * which an operator makes the nodes' configs, and to which the cluster may add defaults. An `unknown` kind can change the
 * nodes in ways that Poolwarden cannot tell, apart from the fields in `kinds/fields.ts`. A `wrapper`
 * is a document from which another tool makes the real objects.
 */
type Treatment = 'modelled' | 'source' | 'unknown' | 'wrapper';

export interface KnownKind extends Kind<Pick<Manifest, 'metadata' | 'content'>> {
  treatment: Treatment;
}

const CONFIG = 'config.openshift.io/v1';
const ACM = 'policy.open-cluster-management.io/v1';
/** A Butane file and a Helm chart are no Kubernetes objects, so they are given a type here. */
export const BUTANE = { apiVersion: 'butane/v1', kind: 'Butane' };
export const HELM_CHART = { apiVersion: 'helm/v2', kind: 'Chart' };
export const KUSTOMIZATION = { apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization' };

/** The operator makes one MachineConfig from all objects of these kinds. */
export const REGISTRY_KINDS = ['Image', 'ImageDigestMirrorSet', 'ImageTagMirrorSet', 'ImageContentSourcePolicy'];

/** The operators of these kinds choose nodes by their labels, and can reboot them. */
export const SELECTING_NODES = [
  'Tuned',
  'PerformanceProfile',
  'SriovNetworkNodePolicy',
  'SriovNetworkPoolConfig',
  'KataConfig',
];

export const USER_BUNDLE = 'user-ca-bundle';
export const CLOUD_CONFIG = 'cloud-provider-config';

/** Of these kinds, the objects of these names in openshift-config reach the nodes. So may a bundle of certificates. */
export const ONLY_NAMED: Record<string, string[]> = {
  Secret: ['pull-secret'],
  ConfigMap: [USER_BUNDLE, CLOUD_CONFIG],
};

/** The key of the certificates in the ConfigMap that the Proxy names. That ConfigMap can have any name. */
export const CA_BUNDLE = 'ca-bundle.crt';
const bundle = z.object({ [CA_BUNDLE]: z.string() });

export function certificatesIn(object: Manifest | undefined): string | undefined {
  const { data, binaryData } = object?.kind === 'ConfigMap' ? object.content : {};
  const encoded = bundle.safeParse(binaryData).data?.[CA_BUNDLE];
  return encoded ? Buffer.from(encoded, 'base64').toString() : bundle.safeParse(data).data?.[CA_BUNDLE];
}

/** A manifest may leave its namespace to the tool that applies it. */
export function isInOpenShiftConfig({ metadata }: Manifest): boolean {
  return ['', 'openshift-config'].includes(metadata.namespace);
}

function kinds(treatment: Treatment, apiVersion: string, names: string, more: Partial<Resource> = {}): KnownKind[] {
  const pluralOf = (kind: string): string => `${kind.toLowerCase().replace(/y$/, 'ie')}s`;
  return names
    .split(' ')
    .map((kind) => ({ treatment, apiVersion, kind, plural: pluralOf(kind), schema: manifestBody, ...more }));
}

export const KNOWN_KINDS: KnownKind[] = [
  ...kinds('modelled', `${MCO}/v1`, 'MachineConfig MachineConfigPool KubeletConfig'),
  ...kinds('modelled', `${MCO}/v1`, 'MachineOSConfig', { olderApiVersion: `${MCO}/v1alpha1` }),
  ...kinds('modelled', 'operator.openshift.io/v1', 'MachineConfiguration'),
  ...kinds('modelled', CONFIG, 'Node'),

  ...kinds('source', `${MCO}/v1`, 'ContainerRuntimeConfig'),
  ...kinds('source', 'performance.openshift.io/v2', 'PerformanceProfile'),
  ...kinds('source', 'tuned.openshift.io/v1', 'Tuned', { namespaced: true }),
  ...kinds('source', CONFIG, 'Image ImageDigestMirrorSet ImageTagMirrorSet ClusterImagePolicy ClusterVersion'),
  ...kinds('source', CONFIG, 'ImagePolicy', { namespaced: true }),
  ...kinds('source', 'operator.openshift.io/v1alpha1', 'ImageContentSourcePolicy'),

  ...kinds('unknown', CONFIG, 'Proxy FeatureGate APIServer Network'),
  ...kinds('unknown', 'operator.openshift.io/v1', 'Network'),
  ...kinds('unknown', 'v1', 'Node'),
  ...kinds('unknown', 'v1', 'Secret ConfigMap', { namespaced: true }),
  ...kinds('unknown', 'sriovnetwork.openshift.io/v1', 'SriovNetworkNodePolicy SriovNetworkPoolConfig', {
    namespaced: true,
  }),
  ...kinds('unknown', 'nodetopology.openshift.io/v1', 'NUMAResourcesOperator'),
  ...kinds('unknown', 'kataconfiguration.openshift.io/v1', 'KataConfig'),
  ...kinds('unknown', 'compliance.openshift.io/v1alpha1', 'ComplianceRemediation ScanSettingBinding', {
    namespaced: true,
  }),
  ...kinds('unknown', 'hypershift.openshift.io/v1beta1', 'NodePool HostedCluster', { namespaced: true }),

  ...kinds('wrapper', ACM, 'Policy ConfigurationPolicy PolicyGenerator PolicySet PlacementBinding', {
    namespaced: true,
  }),
  ...kinds('wrapper', 'argoproj.io/v1alpha1', 'Application ApplicationSet', { namespaced: true }),
  ...kinds('wrapper', 'cluster.open-cluster-management.io/v1beta1', 'Placement PlacementDecision', {
    namespaced: true,
  }),
  ...kinds('wrapper', 'cluster.open-cluster-management.io/v1', 'ManagedCluster'),
  ...kinds('wrapper', 'cluster.open-cluster-management.io/v1beta2', 'ManagedClusterSet'),
  ...kinds('wrapper', 'cluster.open-cluster-management.io/v1beta2', 'ManagedClusterSetBinding', { namespaced: true }),
  ...kinds('wrapper', 'ran.openshift.io/v1alpha1', 'ClusterGroupUpgrade', { namespaced: true }),
  ...kinds('wrapper', 'apps.open-cluster-management.io/v1', 'PlacementRule', { namespaced: true }),
  ...kinds('wrapper', 'helm.toolkit.fluxcd.io/v2', 'HelmRelease', { namespaced: true }),
  ...kinds('wrapper', 'ran.openshift.io/v1', 'PolicyGenTemplate', { namespaced: true }),
  ...kinds('wrapper', 'template.openshift.io/v1', 'Template', { namespaced: true }),
  ...kinds('wrapper', 'v1', 'Template', { namespaced: true }),
  ...kinds('wrapper', KUSTOMIZATION.apiVersion, KUSTOMIZATION.kind),
  ...kinds('wrapper', HELM_CHART.apiVersion, HELM_CHART.kind),
  ...kinds('wrapper', BUTANE.apiVersion, BUTANE.kind),
];
const BY_ID = new Map(KNOWN_KINDS.map((kind) => [kindId(kind), kind]));

/** Undefined for an object that is not checked. */
export function knownKindOf(object: Manifest): KnownKind | undefined {
  const { kind, apiVersion, metadata, content, holds } = object;
  const onlyNames = Object.hasOwn(ONLY_NAMED, kind) && ONLY_NAMED[kind];
  const mayBeTrusted = !holds && certificatesIn(object);
  const isOther = onlyNames && !(isInOpenShiftConfig(object) && (onlyNames.includes(metadata.name) || mayBeTrusted));
  // A kustomization that only lists files changes none of them.
  const onlyLists = kind === KUSTOMIZATION.kind && Object.keys(content).every((key) => key === 'resources');
  const known = isOther || onlyLists ? undefined : BY_ID.get(kindId(object));
  // `builtin` is the version of kustomize's own plugins.
  return known ?? (holds || apiVersion === 'builtin' ? kinds('wrapper', apiVersion, kind)[0] : undefined);
}

/** Whether Poolwarden works out the effect of this object. */
export function isWorkedOut(object: Manifest): boolean {
  return ['modelled', 'source'].includes(knownKindOf(object)?.treatment ?? '');
}

// The Proxy names a ConfigMap of certificates, which the operator writes to every node.

const proxy = z.object({ spec: section({ trustedCA: section({ name: text }) }) });

/** Whether a Proxy among `objects` names this ConfigMap. Undefined if there is no Proxy. */
export function isNamedByProxy(configMap: Manifest, objects: Manifest[]): boolean | undefined {
  const proxies = objects.filter((each) => each.kind === 'Proxy' && knownKindOf(each)?.treatment === 'unknown');
  const names = proxies.map(({ content }) => proxy.safeParse(content).data?.spec.trustedCA.name);
  return proxies.length === 0 ? undefined : isInOpenShiftConfig(configMap) && names.includes(nameOf(configMap));
}
