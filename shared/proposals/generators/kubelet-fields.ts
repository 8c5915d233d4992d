import { isTree, type Tree } from '../../data.ts';
import { formatDuration, parseDuration } from '../../openshift/quantities.ts';
import { clip } from '../../text.ts';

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

export function isZero(value: unknown): boolean {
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
