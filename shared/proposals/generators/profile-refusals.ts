import { distinct } from '../../data.ts';
import { parseCpus } from '../../openshift/quantities.ts';
import { inRelease } from '../../openshift/release-table.ts';
import { clip } from '../../text.ts';
import { sentences } from './generation.ts';
import { readSettings } from './kubelet-fields.ts';
import { annotatedSettings, KUBELET_ANNOTATION, type Machines, type Profile } from './profile.ts';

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
