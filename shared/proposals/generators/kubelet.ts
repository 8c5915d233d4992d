import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { isTree, type Tree } from '../../data.ts';
import { KUBELET_CONF } from '../../openshift/machine-configs.ts';
import { formatDuration, parseDuration } from '../../openshift/quantities.ts';
import { inRelease } from '../../openshift/release-table.ts';
import { clip } from '../../text.ts';
import { type Generation, KUBELET_LOGGING, NODE_SIZING, type Release, sentences } from './generated-files.ts';

export const kubeletSpec = z.object({
  kubeletConfig: z.record(z.string(), z.unknown()).nullish(),
  autoSizingReserved: z.boolean().nullish(),
  logLevel: z.number().nullish(),
  tlsSecurityProfile: z
    .object({
      type: z.string().nullish(),
      custom: z.object({ ciphers: z.array(z.string()).nullish(), minTLSVersion: z.string().nullish() }).nullish(),
    })
    .nullish(),
});
type KubeletSpec = z.output<typeof kubeletSpec>;

interface Surroundings {
  /** The pool's kubelet.conf without any KubeletConfig. */
  base: Tree;
  release: Release;
  isControlPlane: boolean;
  /** The settings that the operator has already made from this same TLS profile. */
  withSameTls?: Tree;
}

/** The files of the MachineConfig that the operator generates from a KubeletConfig for one pool. */
export function generateKubelet(spec: KubeletSpec, around: Surroundings): Generation {
  const { settings, faults } = readSettings(
    spec.kubeletConfig ?? {},
    inRelease(around.release, 'takesNumbersAsText') !== false,
  );
  const refusals = [...faults, ...whyRefused(spec, settings, around)];
  if (refusals.length > 0) return { files: {}, refusals };

  const { apiVersion: _version, kind: _kind, systemReserved, ...rest } = settings;
  const { cpu, memory, 'ephemeral-storage': storage, ...otherReserved } = isTree(systemReserved) ? systemReserved : {};
  const tls = tlsSettings(spec, around);
  const own = { ...rest, ...(Object.keys(otherReserved).length > 0 && { systemReserved: otherReserved }) };
  const conf = withoutReservedCgroup(laidOver({ ...around.base, ...tls }, own), own);
  // This is the one setting that `false` turns off, and it is then left out.
  if (spec.kubeletConfig?.protectKernelDefaults === false) delete conf.protectKernelDefaults;

  const sizing =
    `NODE_SIZING_ENABLED=${!!spec.autoSizingReserved}\n` +
    `SYSTEM_RESERVED_MEMORY=${memory || '1Gi'}\n` +
    `SYSTEM_RESERVED_CPU=${cpu || '500m'}\n` +
    `SYSTEM_RESERVED_ES=${storage || '1Gi'}\n`;
  const files = {
    ...((spec.autoSizingReserved ?? cpu ?? memory ?? storage) !== undefined && { [NODE_SIZING]: sizing }),
    ...(typeof spec.logLevel === 'number' && {
      [KUBELET_LOGGING]: `[Service]\nEnvironment="KUBELET_LOG_LEVEL=${spec.logLevel}"\n`,
    }),
    [KUBELET_CONF]: JSON.stringify(conf),
  };
  const doubt = tls ? undefined : 'Poolwarden cannot tell whether its TLS profile differs from the one in force';
  return { files, refusals, doubt };
}

function whyRefused(spec: KubeletSpec, settings: Tree, { release, isControlPlane }: Surroundings): string[] {
  const { autoSizingReserved, logLevel, kubeletConfig } = spec;
  const { systemReserved, systemReservedCgroup, systemCgroups, failSwapOn, memorySwap } = settings;
  const refusesSwap = inRelease(release, 'refusesSwapSettings') !== false;
  const forbidden = sentences(
    ...['cgroupDriver', 'clusterDNS', 'clusterDomain', 'featureGates', 'staticPodPath'].filter(
      (name) => name in settings,
    ),
    isControlPlane && kubeletConfig?.staticPodPath === '' && 'staticPodPath',
    refusesSwap && failSwapOn !== undefined && 'failSwapOn',
    refusesSwap && isTree(memorySwap) && !!memorySwap.swapBehavior && 'memorySwap.swapBehavior',
  );
  const leastLevel = inRelease(release, 'takesKubeletLogLevel0') === false ? 1 : 0;
  return sentences(
    ...forbidden.map((name) => `spec.kubeletConfig.${name} may not be set. Remove it.`),
    !!autoSizingReserved &&
      !!systemReserved &&
      'spec.kubeletConfig.systemReserved cannot be used together with spec.autoSizingReserved. Remove one of them.',
    inRelease(release, 'checksReservedCgroup') !== false &&
      !!systemReservedCgroup &&
      !!systemCgroups &&
      systemReservedCgroup !== systemCgroups &&
      'spec.kubeletConfig.systemReservedCgroup differs from systemCgroups. Make them the same.',
    typeof logLevel === 'number' &&
      (logLevel < leastLevel || logLevel > 10) &&
      `spec.logLevel is out of range. Use a number from ${leastLevel} to 10.`,
  );
}

/** From 4.22 the base names a cgroup for the system's reservation. The kubelet refuses that beside reserved CPUs. */
function withoutReservedCgroup(conf: Tree, own: Tree): Tree {
  const { systemReservedCgroup, ...without } = conf;
  const enforced = Array.isArray(conf.enforceNodeAllocatable) ? conf.enforceNodeAllocatable.map(String) : [];
  const others = enforced.filter((name) => !name.startsWith('system-reserved'));
  if (!systemReservedCgroup || (own.systemReservedCgroup && others.length === enforced.length)) return conf;
  if (own.reservedSystemCPUs)
    return { ...without, enforceNodeAllocatable: others.includes('pods') ? others : [...others, 'pods'] };
  return own.enforceNodeAllocatable && others.length === enforced.length ? without : conf;
}

const LEAST_VERSIONS: Record<string, string> = {
  Old: 'VersionTLS10',
  Intermediate: 'VersionTLS12',
  Modern: 'VersionTLS13',
};
const INTERMEDIATE_CIPHERS = ['AES_128_GCM_SHA256', 'AES_256_GCM_SHA384', 'CHACHA20_POLY1305_SHA256'].flatMap(
  (cipher) => ['ECDSA', 'RSA'].map((key) => `TLS_ECDHE_${key}_WITH_${cipher}`),
);

/**
 * The ciphers of a profile differ from release to release, so they are only described. Undefined if the profile may or
 * may not be the one that the base has.
 */
function tlsSettings(
  { tlsSecurityProfile: profile }: KubeletSpec,
  { base, withSameTls }: Surroundings,
): Tree | undefined {
  if (!profile) return {};
  if (withSameTls) return { tlsMinVersion: withSameTls.tlsMinVersion, tlsCipherSuites: withSameTls.tlsCipherSuites };
  const type = profile.type || 'Intermediate';
  const tlsMinVersion = type === 'Custom' ? profile.custom?.minTLSVersion : LEAST_VERSIONS[type];
  if (tlsMinVersion !== base.tlsMinVersion)
    return { tlsMinVersion, tlsCipherSuites: profile.custom?.ciphers ?? [`(those of the profile ${type})`] };
  const upToTls12 = [base.tlsCipherSuites].flat().filter((cipher) => String(cipher).includes('_WITH_'));
  return type === 'Intermediate' && isDeepStrictEqual(upToTls12, INTERMEDIATE_CIPHERS) ? {} : undefined;
}

// The settings of the kubelet up to Kubernetes 1.36, by type. An `optional` one keeps a `false` or a 0, and any other
// takes that value for unset.
const FIELDS = {
  flag: 'rotateCertificates serverTLSBootstrap enableContentionProfiling runOnce protectKernelDefaults kernelMemcgNotification',
  optionalFlag: `enableServer enableDebuggingHandlers cgroupsPerQOS singleProcessOOMKill cpuCFSQuota serializeImagePulls
    mergeDefaultEvictionSettings enableControllerAttachDetach makeIPTablesUtilChains failSwapOn enableSystemLogHandler
    enableSystemLogQuery enableProfilingHandler enableDebugFlagsHandler seccompDefault registerNode
    localStorageCapacityIsolation failCgroupV1`,
  number: `port readOnlyPort registryBurst eventBurst nodeLeaseDurationSeconds maxPods maxOpenFiles kubeAPIBurst
    evictionMaxPodGracePeriod podsPerCore`,
  optionalNumber: `registryPullQPS eventRecordQPS healthzPort oomScoreAdj imageGCHighThresholdPercent imageGCLowThresholdPercent
    podPidsLimit nodeStatusMaxImages kubeAPIQPS maxParallelImagePulls iptablesMasqueradeBit iptablesDropBit
    containerLogMaxFiles containerLogMaxWorkers memoryThrottlingFactor`,
  duration: `syncFrequency fileCheckFrequency httpCheckFrequency streamingConnectionIdleTimeout nodeStatusUpdateFrequency
    nodeStatusReportFrequency imageMinimumGCAge imageMaximumGCAge volumeStatsAggPeriod cpuManagerReconcilePeriod
    runtimeRequestTimeout cpuCFSQuotaPeriod evictionPressureTransitionPeriod containerLogMonitorInterval shutdownGracePeriod
    shutdownGracePeriodCriticalPods`,
  text: `apiVersion kind staticPodPath podLogsDir staticPodURL address tlsCertFile tlsPrivateKeyFile tlsMinVersion
    imagePullCredentialsVerificationPolicy healthzBindAddress clusterDomain kubeletCgroups systemCgroups cgroupRoot cgroupDriver
    cpuManagerPolicy memoryManagerPolicy topologyManagerPolicy topologyManagerScope hairpinMode podCIDR contentType
    containerLogMaxSize configMapAndSecretChangeDetectionStrategy reservedSystemCPUs showHiddenMetricsForVersion
    systemReservedCgroup kubeReservedCgroup volumePluginDir providerID containerRuntimeEndpoint imageServiceEndpoint
    memoryReservationPolicy`,
  optionalText: 'resolvConf',
  textMap: `cpuManagerPolicyOptions topologyManagerPolicyOptions qosReserved evictionHard evictionSoft evictionSoftGracePeriod
    evictionMinimumReclaim systemReserved kubeReserved`,
  list: `tlsCipherSuites tlsCurvePreferences preloadedImagesVerificationAllowlist clusterDNS enforceNodeAllocatable
    allowedUnsafeSysctls shutdownGracePeriodByPodPriority reservedMemory registerWithTaints`,
  section:
    'staticPodURLHeader authentication authorization featureGates memorySwap logging crashLoopBackOff tracing userNamespaces',
};
type FieldType = keyof typeof FIELDS;

const BY_LOWER_CASE = new Map(
  Object.entries(FIELDS).flatMap(([type, names]) =>
    names.split(/\s+/).map((name) => [name.toLowerCase(), { name, type: type as FieldType }] as const),
  ),
);

export function isKubeletSetting(name: string): boolean {
  return BY_LOWER_CASE.has(name.toLowerCase());
}

interface ReadSettings {
  /** In their usual spelling, and without those that count as unset. */
  settings: Tree;
  /** The names that the kubelet does not have. The operator drops them. */
  unknown: string[];
  /** A sentence for each value of the wrong type. */
  faults: string[];
}

/** Reads kubelet settings as the operator's Go code does. With `takesNumbersAsText`, `cpu: 1` passes for `cpu: "1"`. */
export function readSettings(given: Tree, takesNumbersAsText: boolean): ReadSettings {
  const read: ReadSettings = { settings: {}, unknown: [], faults: [] };
  // The API server sorts the keys, and of two spellings of one name the later counts.
  for (const key of Object.keys(given).sort()) {
    const field = BY_LOWER_CASE.get(key.toLowerCase());
    if (!field) read.unknown.push(clip(key, 60));
    if (!field || given[key] === null) continue;
    const value = convert(field.type, given[key], takesNumbersAsText);
    if (value === undefined) read.faults.push(`The setting ${field.name} must be ${EXPECTED[field.type]}.`);
    else if (field.type.startsWith('optional') || !isZero(value)) read.settings[field.name] = value;
  }
  return read;
}

const EXPECTED: Record<FieldType, string> = {
  ...{ flag: 'true or false', optionalFlag: 'true or false' },
  ...{ number: 'a number without quotes', optionalNumber: 'a number without quotes' },
  ...{ text: 'a text in quotes', optionalText: 'a text in quotes', textMap: 'a map whose values are texts in quotes' },
  ...{ duration: 'a duration with a unit, such as 5s', list: 'a list', section: 'a map' },
};

/** Undefined for a value of the wrong type. */
function convert(type: FieldType, value: unknown, takesNumbersAsText: boolean): unknown {
  const asText = (each: unknown): string | undefined =>
    typeof each === 'string' || (takesNumbersAsText && typeof each !== 'object') ? String(each) : undefined;
  if (type === 'text' || type === 'optionalText') return asText(value);
  if (type === 'duration') {
    const nanoseconds = parseDuration(asText(value) ?? '');
    return nanoseconds === undefined ? undefined : formatDuration(nanoseconds);
  }
  if (type === 'textMap') {
    const entries = Object.entries(isTree(value) ? value : {}).map(([key, each]) => [key, asText(each ?? '')]);
    return isTree(value) && entries.every(([, each]) => each !== undefined) ? Object.fromEntries(entries) : undefined;
  }
  const fits = {
    ...{ flag: typeof value === 'boolean', optionalFlag: typeof value === 'boolean' },
    ...{ number: Number.isInteger(value), optionalNumber: typeof value === 'number' },
    ...{ list: Array.isArray(value), section: isTree(value) },
  };
  return fits[type] ? withDurationsRespelt(value, '') : undefined;
}

function withDurationsRespelt(value: unknown, key: string): unknown {
  if (isTree(value))
    return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, withDurationsRespelt(field, name)]));
  const nanoseconds = typeof value === 'string' && /(TTL|Period)$/.test(key) ? parseDuration(value) : undefined;
  return nanoseconds === undefined ? value : formatDuration(nanoseconds);
}

function isZero(value: unknown): boolean {
  return !value || value === '0s' || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** Maps merge by key, a list replaces a list, and a zero value does not replace one that is set. */
export function laidOver(base: Tree, settings: Tree): Tree {
  const entries = Object.entries(settings).map(([key, value]) => {
    const old = Object.hasOwn(base, key) ? base[key] : undefined;
    if (isTree(value)) return [key, laidOver(isTree(old) ? old : {}, value)];
    return [key, isZero(value) ? (old ?? value) : value];
  });
  return { ...base, ...Object.fromEntries(entries) };
}
