import * as z from 'zod';
import { isTree, parseJson, type Tree } from '../../data.ts';
import { flag, listOf, section, stringMap, text } from '../../openshift/meta.ts';
import { ROLE } from '../../openshift/pools.ts';
import { inRelease } from '../../openshift/release-table.ts';
import type { Release } from './generation.ts';
import { laidOver, readSettings } from './kubelet-fields.ts';

export const KUBELET_ANNOTATION = 'kubeletconfig.experimental';
export const PROFILE_PREFIX = 'performance.openshift.io/';

const optionalText = z.string().nullish();
const onByDefault = z
  .boolean()
  .nullish()
  .transform((value) => value ?? true);
const number = z.number().nullish();

/** A PerformanceProfile with its defaults. */
export const performanceProfile = z.object({
  metadata: z.object({ annotations: stringMap }),
  spec: section({
    cpu: section({
      reserved: text,
      isolated: text,
      offlined: optionalText,
      shared: text,
      balanceIsolated: onByDefault,
    }),
    hugepages: section({
      defaultHugepagesSize: text,
      pages: listOf(z.object({ size: text, count: z.number().default(0), node: number })),
    }),
    additionalKernelArgs: listOf(z.string()),
    workloadHints: section({
      realTime: onByDefault,
      highPowerConsumption: flag,
      perPodPowerManagement: flag,
      mixedCpus: flag,
    }),
    realTimeKernel: section({ enabled: flag }),
    kernelPageSize: text.transform((size) => size || '4k'),
    numa: section({ topologyPolicy: optionalText.transform((policy) => policy ?? 'best-effort') }),
    hardwareTuning: section({ isolatedCpuFreq: number, reservedCpuFreq: number }),
    net: section({
      userLevelNetworking: flag,
      devices: listOf(z.object({ interfaceName: optionalText, vendorID: optionalText, deviceID: optionalText })),
    }),
    globallyDisableIrqLoadBalancing: flag,
    nodeSelector: stringMap,
    machineConfigLabel: stringMap,
    machineConfigPoolSelector: stringMap,
  }),
});
export type Profile = z.output<typeof performanceProfile>;

/** What a profile's effect depends on besides the profile. */
export interface Machines {
  release: Release;
  /** Undefined if the pool's nodes do not all show one architecture. */
  architecture: string | undefined;
  /** Whether the feature gate MixedCPUsAllocation is on. Undefined if that was not read. */
  hasMixedCpus: boolean | undefined;
  /** The pool's kubelet.conf without any KubeletConfig. */
  kubeletBase: Tree;
}

export function annotationOf({ metadata }: Profile, name: string): string {
  return metadata.annotations[PROFILE_PREFIX + name] ?? '';
}

/** A selector that is not given follows from the role in the `nodeSelector`. */
export function selectorsOf({ spec }: Profile): Record<'config' | 'pool' | 'node', Record<string, string>> {
  const byRole = { [ROLE]: Object.keys(spec.nodeSelector)[0]?.split('/').at(-1) ?? '' };
  const orByRole = (given: Record<string, string>): Record<string, string> =>
    Object.keys(given).length > 0 ? given : byRole;
  return {
    config: orByRole(spec.machineConfigLabel),
    pool: orByRole(spec.machineConfigPoolSelector),
    node: spec.nodeSelector,
  };
}

/** Undefined if the annotation is not a JSON object. */
export function annotatedSettings({ metadata }: Profile): Tree | undefined {
  const given = parseJson(metadata.annotations[KUBELET_ANNOTATION] ?? '{}');
  return isTree(given) ? given : undefined;
}

export function usesDra(profile: Profile, release: Release): boolean {
  return annotationOf(profile, 'dra-resource-management') === 'true' && inRelease(release, 'hasDraProfiles') !== false;
}

const KUBELET_DEFAULTS = {
  evictionHard: {
    'memory.available': '100Mi',
    'nodefs.available': '10%',
    'imagefs.available': '15%',
    'nodefs.inodesFree': '5%',
  },
  kubeReserved: { memory: '500Mi' },
  systemReserved: { memory: '500Mi' },
};

/** The kubelet settings that result from the annotation, with the operator's defaults and what it overwrites. */
export function kubeletSettingsOf(profile: Profile, { release, kubeletBase }: Machines): Tree {
  const {
    apiVersion: _version,
    kind: _kind,
    ...given
  } = readSettings(annotatedSettings(profile) ?? {}, false).settings;
  if (usesDra(profile, release)) return laidOver(kubeletBase, given);
  // The values of the last two come from the spec, and have rows of their own.
  const overwritten = {
    cpuManagerPolicy: 'static',
    cpuManagerReconcilePeriod: '5s',
    topologyManagerPolicy: '',
    reservedSystemCPUs: '',
  };
  // With these topology policies the operator turns the memory manager on, and works out a missing `reservedMemory`.
  const managesMemory = ['restricted', 'single-numa-node'].includes(profile.spec.numa.topologyPolicy);
  const memory = managesMemory ? { memoryManagerPolicy: given.reservedMemory ? 'Static' : '' } : {};
  return {
    memoryManagerPolicy: '',
    ...laidOver(laidOver(kubeletBase, KUBELET_DEFAULTS), given),
    ...overwritten,
    ...memory,
  };
}
