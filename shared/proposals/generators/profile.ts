import * as z from 'zod';
import { distinct, isTree, parseJson, type Tree } from '../../data.ts';
import { flag, listOf, section, stringMap, text } from '../../openshift/meta.ts';
import { ROLE } from '../../openshift/pools.ts';
import { parseCpus } from '../../openshift/quantities.ts';
import { inRelease } from '../../openshift/release-table.ts';
import { clip } from '../../text.ts';
import { type Release, sentences } from './generated-files.ts';
import { laidOver, readSettings } from './kubelet.ts';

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
function annotatedSettings({ metadata }: Profile): Tree | undefined {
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

const X86_SIZES = ['2M', '1G'];
const ARM_SIZES: Record<string, string[]> = { '4k': ['64k', '2M', '32M', '1G'], '64k': ['2M', '512M', '16G'] };

/** Why the Node Tuning Operator would refuse a profile, or fail on it, each as a sentence. */
export function whyProfileIsRefused(profile: Profile, machines: Machines): string[] {
  const settings = annotatedSettings(profile);
  return [
    ...cpuFaults(profile),
    ...pageFaults(profile, machines),
    ...hintFaults(profile),
    ...selectorAndDeviceFaults(profile),
    ...(settings
      ? readSettings(settings, false).faults
      : [`The annotation ${KUBELET_ANNOTATION} must be a JSON object.`]),
  ];
}

function cpuFaults({ spec: { cpu } }: Profile): string[] {
  const sets = (['reserved', 'isolated', 'offlined', 'shared'] as const).map((name) => ({
    name,
    cpus: parseCpus(cpu[name] ?? ''),
  }));
  return sets.flatMap(({ name, cpus }, index) =>
    sentences(
      !cpus && `cpu.${name} must be a list such as 0-1,4, with no spaces.`,
      index < 2 && cpus?.length === 0 && `cpu.${name} must not be empty.`,
      ...sets
        .slice(0, index)
        .map(
          (other) => cpus?.some((each) => other.cpus?.includes(each)) && `cpu.${other.name} and cpu.${name} overlap.`,
        ),
    ),
  );
}

function pageFaults({ spec }: Profile, { architecture, release }: Machines): string[] {
  const {
    hugepages: { pages, defaultHugepagesSize },
    kernelPageSize,
    realTimeKernel,
  } = spec;
  const isX86 = architecture === 'amd64' || inRelease(release, 'tunesArm') === false;
  const ofArm = Object.hasOwn(ARM_SIZES, kernelPageSize) ? (ARM_SIZES[kernelPageSize] ?? []) : [];
  const valid = isX86 ? X86_SIZES : distinct([...(architecture === 'arm64' ? [] : X86_SIZES), ...ofArm]);
  const sizes = distinct([...(defaultHugepagesSize ? [defaultHugepagesSize] : []), ...pages.map(({ size }) => size)]);
  return sentences(
    (isX86 ? kernelPageSize !== '4k' : ofArm.length === 0) &&
      `These nodes cannot have the kernelPageSize ${clip(kernelPageSize, 20)}.`,
    kernelPageSize === '64k' && realTimeKernel.enabled && 'The real-time kernel cannot have the kernelPageSize 64k.',
    ...sizes
      .filter((size) => !valid.includes(size))
      .map((size) => `The huge page size "${clip(size, 20)}" must be one of ${valid.join(', ')}.`),
    distinct(pages.map(({ size, node }) => `${size} ${node ?? ''}`)).length < pages.length &&
      'hugepages.pages has one size twice for the same NUMA node.',
    pages.length > 0 &&
      !defaultHugepagesSize &&
      inRelease(release, 'needsDefaultPageSize') &&
      'hugepages.pages needs a defaultHugepagesSize.',
  );
}

function hintFaults({ spec: { workloadHints: hints, realTimeKernel, cpu, numa, hardwareTuning } }: Profile): string[] {
  const policies = ['none', 'best-effort', 'restricted', 'single-numa-node'];
  return sentences(
    !policies.includes(numa.topologyPolicy) && `numa.topologyPolicy must be one of ${policies.join(', ')}.`,
    hints.highPowerConsumption &&
      hints.perPodPowerManagement &&
      'highPowerConsumption and perPodPowerManagement cannot both be true.',
    realTimeKernel.enabled && !hints.realTime && 'The real-time kernel cannot be used with the hint realTime: false.',
    hints.mixedCpus && !cpu.shared && 'The hint mixedCpus needs cpu.shared.',
    !hardwareTuning.isolatedCpuFreq !== !hardwareTuning.reservedCpuFreq && 'hardwareTuning needs both frequencies.',
  );
}

function selectorAndDeviceFaults({ spec }: Profile): string[] {
  const [label, ...more] = Object.keys(spec.nodeSelector);
  const { devices } = spec.net;
  const isId = (id: string | null | undefined): boolean => typeof id !== 'string' || /^0x[0-9a-f]{4}$/i.test(id);
  return sentences(
    (!label || more.length > 0) && 'nodeSelector must have exactly one label.',
    ...(['machineConfigLabel', 'machineConfigPoolSelector'] as const).map(
      (name) => Object.keys(spec[name]).length > 1 && `${name} must have only one label.`,
    ),
    !!label &&
      !/^[^/]+\/[^/]+$/.test(label) &&
      [spec.machineConfigLabel, spec.machineConfigPoolSelector].some((given) => Object.keys(given).length === 0) &&
      'The label of nodeSelector must look like node-role.kubernetes.io/worker-cnf.',
    devices.some(({ vendorID, deviceID }) => deviceID && !vendorID) && 'In net.devices, a deviceID needs a vendorID.',
    devices.some(({ vendorID, deviceID }) => !isId(vendorID) || !isId(deviceID)) &&
      'In net.devices, an id must look like 0x8086.',
  );
}
