import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { isTree, type Tree } from '../../data.ts';
import { KUBELET_CONF } from '../../openshift/machine-configs.ts';
import { inRelease } from '../../openshift/release-table.ts';
import { type Generation, type Release, sentences } from './generation.ts';
import { laidOver, readSettings } from './kubelet-fields.ts';

export const NODE_SIZING = '/etc/node-sizing-enabled.env';
export const KUBELET_LOGGING = '/etc/systemd/system/kubelet.service.d/20-logging.conf';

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
export type KubeletSpec = z.output<typeof kubeletSpec>;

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

  const sizing = `NODE_SIZING_ENABLED=${!!spec.autoSizingReserved}\nSYSTEM_RESERVED_MEMORY=${memory || '1Gi'}\nSYSTEM_RESERVED_CPU=${cpu || '500m'}\nSYSTEM_RESERVED_ES=${storage || '1Gi'}\n`;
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
