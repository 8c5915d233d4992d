import * as z from 'zod';
import * as annotations from '../../annotations.ts';
import { compact, isTree, parseJson, type Tree } from '../../data.ts';
import { isGateSetting } from '../../gates/canary/settings.ts';
import { SRIOV_STATE } from '../../gates/others.ts';
import { MCO } from '../../openshift/core.ts';
import { metadataWithManagers, type Resource } from '../../openshift/meta.ts';
import { isPassingFault } from '../../openshift/pools.ts';
import { APPLIED_IN_SNAPSHOT, LEFT_OUT, PASSING_LEFT_OUT } from '../../openshift/snapshot.ts';
import { MAY_DECIDE } from '../apply.ts';
import { KUBELET_ANNOTATION, PROFILE_PREFIX } from '../generators/profile.ts';
import { KNOWN_ANNOTATIONS } from '../generators/profile-changes.ts';
import { bootSections } from '../kinds/tuned.ts';
import { lastAppliedOf } from '../manifest.ts';
import { concealIgnition, concealSettings } from './ignition.ts';
import { keepingOnly, mapFields, type Tokens, wordsOf } from './tokens.ts';

export const wholeObject = z.object({
  metadata: metadataWithManagers,
  spec: z.unknown().optional(),
  status: z.unknown().optional(),
});
export type WholeObject = z.output<typeof wholeObject>;

/** Only the labels of these kinds are ever selected by. */
export const LABELLED = ['MachineConfig', 'MachineConfigPool', 'Node', 'Pod', 'MachineOSBuild'];

/** One of a cluster's objects, as a snapshot has it. */
export function snapshotItem(
  { apiVersion, kind }: Resource,
  { metadata, spec, status }: WholeObject,
  tokens: Tokens,
): Tree {
  const {
    name,
    namespace,
    uid,
    generation,
    creationTimestamp,
    deletionTimestamp,
    labels,
    ownerReferences,
    finalizers,
    managedFields,
  } = metadata;
  const applied = kind === 'MachineConfig' ? undefined : appliedPartOf(kind, { metadata }, tokens);
  const kept = {
    ...mapFields(
      { name, namespace, uid, generation, creationTimestamp, deletionTimestamp },
      (_, value) => value || undefined,
    ),
    labels: LABELLED.includes(kind) ? labels : undefined,
    annotations: {
      ...concealAnnotations(kind, metadata.annotations, tokens),
      ...(applied && { [APPLIED_IN_SNAPSHOT]: applied }),
    },
    ownerReferences: ownerReferences.map((owner) => ({ kind: owner.kind, name: owner.name, uid: owner.uid })),
    finalizers: finalizers.filter((each) => each.startsWith('99-')),
    managedFields: kind === 'MachineConfigPool' ? managedFields.map(withNamesOnly) : undefined,
  };
  return {
    apiVersion,
    kind,
    metadata: mapFields(kept, (_, value) => (compact(value) === undefined ? undefined : value)),
    spec: concealSpec(kind, kind === 'Pod' && isTree(spec) ? { nodeName: spec.nodeName } : spec, tokens),
    status: isTree(status) ? concealStatus(status) : undefined,
  };
}

function withNamesOnly({ manager, time, fieldsV1 }: WholeObject['metadata']['managedFields'][number]): Tree {
  const names = (fields: Tree | undefined): Tree => mapFields(fields ?? {}, () => ({}));
  return {
    manager,
    time,
    fieldsV1: {
      'f:spec': names(fieldsV1['f:spec']),
      'f:metadata': { 'f:annotations': names(fieldsV1['f:metadata']['f:annotations']) },
    },
  };
}

/** What `oc apply` was last given decides which fields it removes. For that, the names of the labels are enough. */
function appliedPartOf(kind: string, { metadata }: Pick<WholeObject, 'metadata'>, tokens: Tokens): string | undefined {
  const applied = lastAppliedOf({ metadata });
  if (!applied) return undefined;
  const names = (given: Tree | null | undefined): Tree => mapFields(given ?? {}, () => '');
  const spec = concealSpec(kind, applied.spec, tokens);
  return JSON.stringify({
    metadata: { labels: names(applied.metadata?.labels), annotations: names(applied.metadata?.annotations) },
    spec,
  });
}

// The allow-list of a snapshot. A text in a spec that is not listed here is hashed, and one in a status is left out.

const SELECTOR = 'matchLabels.* key operator values';
const MIRRORS = 'source mirrors mirrorSourcePolicy';
const POLICIES = 'path name type serviceName';

/** By kind: the keys of the spec whose texts stay readable. */
const READABLE: Record<string, string> = {
  MachineConfig: 'extensions kernelType',
  MachineConfigPool: `${SELECTOR} name maxUnavailable`,
  KubeletConfig: `${SELECTOR} type minTLSVersion ciphers`,
  ContainerRuntimeConfig: `${SELECTOR} logLevel logSizeMax overlaySize defaultRuntime`,
  MachineConfiguration: `${POLICIES} storage managementState`,
  MachineOSConfig: 'name containerfileArch',
  MachineOSBuild: 'name',
  Node: 'workerLatencyProfile cgroupMode key timeAdded',
  Image: 'allowedRegistries blockedRegistries insecureRegistries containerRuntimeSearchRegistries',
  ImageDigestMirrorSet: MIRRORS,
  ImageTagMirrorSet: MIRRORS,
  ImageContentSourcePolicy: MIRRORS,
  ClusterImagePolicy: '',
  ImagePolicy: '',
  ClusterVersion: 'channel version image architecture',
  FeatureGate: 'featureSet enabled',
  Proxy: 'name',
  PerformanceProfile: `reserved isolated offlined shared size defaultHugepagesSize kernelPageSize topologyPolicy
    interfaceName vendorID deviceID nodeSelector.* machineConfigLabel.* machineConfigPoolSelector.*`,
  Tuned: 'name profile machineConfigLabels.*',
  PodDisruptionBudget: SELECTOR,
  Pod: 'nodeName',
  ValidatingAdmissionPolicy: '',
  ValidatingAdmissionPolicyBinding: 'policyName validationActions',
};

/** By kind: the fields that stay readable, except for their credentials. */
const WITH_CREDENTIALS: Record<string, string[]> = {
  MachineConfig: ['kernelArguments', 'osImageURL', 'baseOSExtensionsContainerImage'],
  PerformanceProfile: ['additionalKernelArgs'],
};

export function isInSnapshots(kind: string): boolean {
  return Object.hasOwn(READABLE, kind);
}

/** The same is done to a cluster's object and to a proposed one, so that the two can still be compared. */
export function concealSpec(kind: string, spec: unknown, tokens: Tokens): unknown {
  const readable = wordsOf(READABLE[kind] ?? '');
  if (!isTree(spec)) return keepingOnly(spec, readable, tokens.hide);
  const concealItem = (item: unknown): unknown =>
    typeof item === 'string' ? tokens.hideCredentials(item) : keepingOnly(item, new Set(), tokens.hide);
  return mapFields(spec, (key, value) => {
    if (WITH_CREDENTIALS[kind]?.includes(key))
      return Array.isArray(value) ? value.map(concealItem) : concealItem(value);
    if (kind === 'MachineConfig' && key === 'config' && isTree(value)) return concealIgnition(value, tokens);
    if (kind === 'KubeletConfig' && key === 'kubeletConfig' && isTree(value)) return concealSettings(value, tokens);
    if (kind === 'Tuned' && key === 'profile' && Array.isArray(value))
      return value.filter(isTree).map((each) => concealProfile(each, tokens));
    return keepingOnly(value, readable, tokens.hide, key);
  });
}

/** Of a TuneD profile, only the names that it includes stay readable. Its kernel arguments can still be compared. */
function concealProfile({ name, data }: Tree, { hide, hideCredentials }: Tokens): Tree {
  const sections = bootSections(String(data ?? '')).flatMap((section) => [
    `[${['main', 'variables'].includes(section.name) ? section.name : 'bootloader'}]`,
    ...section.options.map(([key, value]) =>
      key === 'include'
        ? `include=${hideCredentials(value)}`
        : `${key.startsWith('cmdline') ? 'cmdline' : hide(key)}=${hide(value.replace(/^\+ ?/, ''))}`,
    ),
  ]);
  return { name, data: [`# ${hide(String(data ?? ''))}`, ...sections].join('\n') };
}

const READABLE_ANNOTATIONS = new Set<string>([
  ...Object.values(annotations),
  ...[
    ...wordsOf(
      'currentConfig desiredConfig currentImage desiredImage state desiredDrain lastAppliedDrain post-config-action',
    ),
    ...wordsOf(
      'controlPlaneTopology release-image-version generated-by-controller-version mc-name-suffix current-machine-os-build',
    ),
  ].map((name) => `${MCO}/${name}`),
  ...KNOWN_ANNOTATIONS.map((name) => PROFILE_PREFIX + name),
  SRIOV_STATE,
]);

/** The other annotations are left out, or hashed if a change of them may change the nodes. */
export function concealAnnotations(
  kind: string,
  given: Record<string, string>,
  tokens: Tokens,
): Record<string, string> {
  const mayDecide = (name: string): boolean =>
    isGateSetting(name) ||
    name === `${MCO}/rebuild` ||
    (!/^(MachineConfig|Node|Pod)/.test(kind) && MAY_DECIDE.test(name));
  const entries = Object.entries(given).flatMap(([name, value]) => {
    if (READABLE_ANNOTATIONS.has(name)) return [[name, value]];
    if (name === `${MCO}/reason`) return [[name, value && LEFT_OUT]];
    const settings = name === KUBELET_ANNOTATION && parseJson(value);
    if (isTree(settings)) return [[name, JSON.stringify(concealSettings(settings, tokens))]];
    return mayDecide(name) || name === 'kubernetes.io/config.mirror' ? [[name, tokens.hide(value)]] : [];
  });
  return Object.fromEntries(entries);
}

const STATUS_FIELDS = wordsOf(
  'observedGeneration conditions configuration osImageStream desired history phase disruptionsAllowed nodeDisruptionPolicyStatus',
  'machineCount updatedMachineCount readyMachineCount unavailableMachineCount degradedMachineCount',
  'currentImagePullSpec currentImagePullspec digestedImagePushSpec finalImagePullspec',
);
const IN_STATUS = wordsOf(POLICIES, 'status lastTransitionTime lastHeartbeatTime version image state');

/** A condition's message may quote a file, so only what it means for the pool stays. */
function concealStatus(status: Tree): Tree {
  function keep(value: unknown, key: string): unknown {
    if (Array.isArray(value)) return value.map((item) => keep(item, key) ?? {});
    if (isTree(value)) return mapFields(value, (name, field) => keep(field, name));
    if (typeof value !== 'string' || IN_STATUS.has(key) || STATUS_FIELDS.has(key)) return value;
    return key === 'message' && value ? (isPassingFault(value) ? PASSING_LEFT_OUT : LEFT_OUT) : undefined;
  }
  return mapFields(status, (name, value) => (STATUS_FIELDS.has(name) ? keep(value, name) : undefined));
}
