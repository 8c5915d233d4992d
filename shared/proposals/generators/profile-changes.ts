import { isDeepStrictEqual } from 'node:util';
import { KUBELET_CONF } from '../../openshift/machine-configs.ts';
import { parseCpus } from '../../openshift/quantities.ts';
import { inRelease } from '../../openshift/release-table.ts';
import {
  annotationOf,
  KUBELET_ANNOTATION,
  kubeletSettingsOf,
  type Machines,
  type Profile,
  selectorsOf,
  usesDra,
} from './profile.ts';

/** For a change that TuneD applies to a running node. */
export const LIVE = 'live';
/** For a change whose effect depends on something that was not read. */
export const UNKNOWN = 'unknown';
const ARGUMENTS = ['kernelArguments'];
const CRIO_RUNTIMES = '/etc/crio/crio.conf.d/99-runtimes.conf';
const RPS = ['/etc/udev/rules.d/99-netdev-physical-rps.rules', 'update-rps@.service'];

interface Row {
  field: string;
  /** What the Node Tuning Operator makes of the field. Two spellings with the same effect have the same value. */
  value(profile: Profile, machines: Machines): unknown;
  /** The fields, files and units of the rendered config that change with it. */
  reaches: string[] | ((sides: Profile[], machines: Machines) => string[]);
}

const pagesOf = ({ spec }: Profile, onNode: boolean): string[] =>
  spec.hugepages.pages
    .filter(({ node }) => (typeof node === 'number') === onNode)
    .map(({ size, count, node }) => `${count} of ${size}${onNode ? ` on node ${node}` : ''}`);

function pageUnits(sides: Profile[]): string[] {
  const [before = [], after = []] = sides.map(({ spec }) =>
    spec.hugepages.pages.filter(({ node }) => typeof node === 'number'),
  );
  const kilobytes = (size: string): number => Number.parseInt(size, 10) * 1024 ** 'kMG'.indexOf(size.at(-1) ?? '');
  return [...before, ...after]
    .filter((page) => ![before, after].every((pages) => pages.some((other) => isDeepStrictEqual(page, other))))
    .map(({ size, node }) => `hugepages-allocation-${kilobytes(size)}kB-NUMA${node}.service`);
}

function hasRps(profile: Profile, { release }: Machines): boolean {
  const given = annotationOf(profile, 'enable-rps');
  if (['true', 'enable', 'false', 'disable'].includes(given)) return ['true', 'enable'].includes(given);
  return !inRelease(release, 'leavesRpsOff') && profile.spec.workloadHints.realTime;
}

const onlyOnX86 = (_: Profile[], { architecture, release }: Machines): string[] =>
  architecture === 'arm64' && inRelease(release, 'tunesArm') ? [LIVE] : ARGUMENTS;

/** Recorded from the Node Tuning Operator of 4.14, 4.18, 4.20 and 4.22. */
const ROWS: Row[] = [
  {
    field: 'cpu.isolated',
    value: ({ spec: { cpu } }, { release }) =>
      inRelease(release, 'sortsIsolatedCpus') ? parseCpus(cpu.isolated) : cpu.isolated,
    reaches: ARGUMENTS,
  },
  { field: 'cpu.balanceIsolated', value: ({ spec }) => spec.cpu.balanceIsolated, reaches: ARGUMENTS },
  { field: 'cpu.reserved', value: ({ spec }) => spec.cpu.reserved, reaches: [KUBELET_CONF, CRIO_RUNTIMES] },
  {
    field: 'cpu.offlined',
    value: ({ spec: { cpu } }) => (typeof cpu.offlined === 'string' ? parseCpus(cpu.offlined) : undefined),
    reaches: ['set-cpus-offline.service'],
  },
  {
    field: 'cpu.shared',
    value: ({ spec }, { hasMixedCpus }) =>
      spec.workloadHints.mixedCpus && hasMixedCpus !== false ? parseCpus(spec.cpu.shared) : undefined,
    reaches: (_, { hasMixedCpus }) => (hasMixedCpus ? [KUBELET_CONF, CRIO_RUNTIMES] : [UNKNOWN]),
  },
  {
    field: 'hugepages.defaultHugepagesSize',
    value: ({ spec }) => spec.hugepages.defaultHugepagesSize,
    reaches: ARGUMENTS,
  },
  { field: 'hugepages.pages', value: (profile) => pagesOf(profile, false), reaches: ARGUMENTS },
  {
    field: 'hugepages.pages',
    value: (profile, { release }) =>
      inRelease(release, 'ignoresOrderOfUnits') ? pagesOf(profile, true).sort() : pagesOf(profile, true),
    reaches: (sides) => (pageUnits(sides).length > 0 ? pageUnits(sides) : ['the order of the units']),
  },
  {
    field: 'additionalKernelArgs',
    value: ({ spec }) => spec.additionalKernelArgs.join(' ').match(/\S+/g),
    reaches: ARGUMENTS,
  },
  { field: 'workloadHints.realTime', value: ({ spec }) => spec.workloadHints.realTime, reaches: ARGUMENTS },
  {
    field: 'workloadHints.highPowerConsumption',
    value: ({ spec }) => spec.workloadHints.highPowerConsumption,
    reaches: onlyOnX86,
  },
  {
    field: 'workloadHints.perPodPowerManagement',
    value: ({ spec }) => spec.workloadHints.perPodPowerManagement,
    reaches: onlyOnX86,
  },
  { field: 'realTimeKernel.enabled', value: ({ spec }) => spec.realTimeKernel.enabled, reaches: ['kernelType'] },
  { field: 'kernelPageSize', value: ({ spec }) => spec.kernelPageSize, reaches: ['kernelType'] },
  { field: 'numa.topologyPolicy', value: ({ spec }) => spec.numa.topologyPolicy, reaches: [KUBELET_CONF] },
  { field: KUBELET_ANNOTATION, value: kubeletSettingsOf, reaches: [KUBELET_CONF] },
  {
    field: 'hardwareTuning',
    value: ({ spec: { hardwareTuning } }) => [
      hardwareTuning.isolatedCpuFreq ?? null,
      hardwareTuning.reservedCpuFreq ?? null,
    ],
    // Whether there is any decides the CPU's frequency driver, unless the pods manage their own power.
    reaches: (sides) =>
      sides.every(({ spec }) => typeof spec.hardwareTuning.isolatedCpuFreq === 'number') ||
      sides.every(({ spec }) => spec.workloadHints.perPodPowerManagement)
        ? [LIVE]
        : ARGUMENTS,
  },
  { field: 'net', value: ({ spec: { net } }) => net.userLevelNetworking && net.devices, reaches: [LIVE] },
  {
    field: 'globallyDisableIrqLoadBalancing',
    value: ({ spec }) => spec.globallyDisableIrqLoadBalancing,
    reaches: [LIVE],
  },
  {
    field: 'receive packet steering',
    value: (profile, machines) =>
      hasRps(profile, machines) &&
      (annotationOf(profile, 'enable-physical-dev-rps') === 'true' ? 'on every device' : 'on'),
    reaches: RPS,
  },
  {
    field: 'exec-cpu-affinity',
    value: (profile, { release }) =>
      inRelease(release, 'hasExecCpuAffinity') !== false && annotationOf(profile, 'exec-cpu-affinity') === 'disable',
    reaches: [CRIO_RUNTIMES],
  },
  {
    field: 'dra-resource-management',
    value: (profile, { release }) => usesDra(profile, release),
    reaches: [KUBELET_CONF],
  },
  { field: 'the selectors', value: selectorsOf, reaches: ARGUMENTS },
];

/** The annotations that the table, or the judge of the kind, knows. */
export const KNOWN_ANNOTATIONS = [
  'enable-rps',
  'enable-physical-dev-rps',
  'exec-cpu-affinity',
  'dra-resource-management',
  'pause-reconcile',
];

export interface FieldChange {
  field: string;
  reaches: string[];
}

/** The fields whose change has an effect, and where each goes. */
export function profileChanges(before: Profile, after: Profile, machines: Machines): FieldChange[] {
  return ROWS.filter(({ value }) => !isDeepStrictEqual(value(before, machines), value(after, machines))).map(
    ({ field, reaches }) => ({
      field,
      reaches: Array.isArray(reaches) ? reaches : reaches([before, after], machines),
    }),
  );
}
