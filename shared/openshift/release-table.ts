import { mcoAnnotation } from './core.ts';
import type { KubeObject } from './meta.ts';

/** All that differs between releases of OpenShift. The number is the first 4.x that behaves so. 5.0 is like 4.23. */
const SINCE = {
  deliversCaToPausedPools: 13,
  failedConfigStopsRendering: 14,
  /** Earlier releases spare the reboot for fewer files, and Poolwarden does not know for which. */
  hasKnownFixedList: 14,
  refusesLaterIgnition: 14,
  mergesWorkerFirst: 15,
  has64kPages: 15,
  installsIpsec: 15,
  sparesWholeFolders: 16,
  /** Earlier, an invalid or unreconcilable result is rendered, and the first node refuses it. */
  checksWhatItRenders: 16,
  /** Earlier, a PerformanceProfile also switches the whole cluster to cgroup v1. */
  profilesUseCgroupV2: 16,
  sortsIsolatedCpus: 16,
  takesWildcardSources: 15,
  hasAdmissionPolicies: 17,
  /** The TLS profile of the APIServer reaches the kubelet. */
  followsApiServer: 17,
  tunesArm: 17,
  hasDisruptionPolicies: 17,
  ignoresOrderOfUnits: 17,
  checksExtensionsOnlyWithIgnition: 18,
  hasSysstat: 18,
  hasTwoNodeHa: 19,
  resetsCompression: 20,
  /** A layered pool reuses its image and obeys the disruption policies. */
  reusesImages: 20,
  takesNumbersAsText: 20,
  leavesRpsOff: 20,
  hasExecCpuAffinity: 21,
  needsDefaultPageSize: 21,
  ignoresImagesOfGeneratedConfigs: 21,
  readsKubeletDropIns: 21,
  refusesSwapSettings: 21,
  checksRenderedSize: 22,
  lacksWasm: 22,
  takesKubeletLogLevel0: 22,
  checksReservedCgroup: 22,
  hasDraProfiles: 22,
  hasStorageOverrides: 23,
  inheritsOsStream: 23,
  refusesRuncOnRhel10: 23,
};
const NEWEST_KNOWN = 23;

/** The OpenShift release of a rendered config, such as `4.18.5`. Empty if the config does not say. */
export function openShiftReleaseOf(config: KubeObject): string {
  return mcoAnnotation(config, 'release-image-version');
}

/**
 * Whether the release that rendered `config` behaves so. Undefined if the config does not name its release.
 *
 * @example
 * if (inRelease(target, 'hasDisruptionPolicies') === false) return byFixedList(target);
 */
export function inRelease(config: KubeObject | undefined, behaviour: keyof typeof SINCE): boolean | undefined {
  const position = config && positionOf(config);
  return position === undefined ? undefined : position >= SINCE[behaviour];
}

export function isNewerThanKnown(config: KubeObject): boolean {
  return (positionOf(config) ?? 0) > NEWEST_KNOWN;
}

/** Undefined where any name may be valid: in OKD, and in a release that the table does not know. */
export function extensionsOf(config: KubeObject): string[] | undefined {
  const isKnown = positionOf(config) !== undefined && !isNewerThanKnown(config);
  return isKnown && !openShiftReleaseOf(config).includes('okd') ? likelyExtensionsOf(config) : undefined;
}

export function likelyExtensionsOf(config: KubeObject): string[] {
  return [
    ...['usbguard', 'kerberos', 'kernel-devel', 'sandboxed-containers', 'ipsec'],
    ...(inRelease(config, 'hasSysstat') === false ? [] : ['sysstat']),
    ...(inRelease(config, 'hasTwoNodeHa') === false ? [] : ['two-node-ha']),
    ...(inRelease(config, 'lacksWasm') ? [] : ['wasm']),
  ];
}

function positionOf(config: KubeObject): number | undefined {
  const [, major, minor] = /^(\d+)\.(\d+)/.exec(openShiftReleaseOf(config)) ?? [];
  return major === undefined ? undefined : (Number(major) - 4) * 23 + Number(minor);
}
