import { isTree, type Tree } from '../../data.ts';
import { parseCpus, parseDuration, parseQuantity } from '../../openshift/quantities.ts';
import { clip } from '../../text.ts';
import { sentences } from './generated-files.ts';

// The operator never asks the kubelet to check its settings. These checks were read in Kubernetes 1.36. What depends on
// a node's own CPUs and memory is left out.

const CHOICES: Record<string, string[]> = {
  topologyManagerPolicy: ['none', 'best-effort', 'restricted', 'single-numa-node'],
  topologyManagerScope: ['container', 'pod'],
  cpuManagerPolicy: ['none', 'static'],
  memoryManagerPolicy: ['None', 'Static'],
};
const CPU_OPTIONS = [
  ...['full-pcpus-only', 'distribute-cpus-across-numa', 'align-by-socket', 'distribute-cpus-across-cores'],
  ...['strict-cpu-reservation', 'prefer-align-cpus-by-uncorecache'],
];
const SIGNAL = /^((memory|allocatableMemory|pid)\.available|(node|image|container)fs\.(available|inodesFree))$/;
const NAMESPACED_SYSCTL = /^(net[./]|fs[./]mqueue[./]|kernel[./](sem$|shm|msg))/;

/** Why a kubelet with these settings would not start, each as a sentence. */
export function whyKubeletStops(settings: Tree): string[] {
  return [choices, imageCleanup, evictions, reservations, staticMemory, logsAndShutdown].flatMap((check) =>
    check(settings),
  );
}

const entriesOf = (value: unknown): [string, unknown][] => Object.entries(isTree(value) ? value : {});
const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const fieldOf = (value: unknown, key: string): unknown => (isTree(value) ? value[key] : undefined);
const shown = (value: unknown): string => clip(String(value), 60);

function choices(settings: Tree): string[] {
  const options = entriesOf(settings.cpuManagerPolicyOptions).map(([name]) => name);
  return sentences(
    ...Object.entries(CHOICES)
      .filter(([name, known]) => settings[name] && !known.includes(String(settings[name])))
      .map(([name, known]) => `${name} is ${shown(settings[name])}, but must be one of ${known.join(', ')}.`),
    options.length > 0 &&
      settings.cpuManagerPolicy !== 'static' &&
      'cpuManagerPolicyOptions needs the cpuManagerPolicy static.',
    ...options
      .filter((name) => !CPU_OPTIONS.includes(name))
      .map((name) => `cpuManagerPolicyOptions has the unknown option ${shown(name)}.`),
    ...itemsOf(settings.allowedUnsafeSysctls)
      .filter((name) => !NAMESPACED_SYSCTL.test(String(name)))
      .map((name) => `allowedUnsafeSysctls has ${shown(name)}, which is not namespaced. Set it with a Tuned.`),
  );
}

function imageCleanup({
  imageGCLowThresholdPercent: low = 80,
  imageGCHighThresholdPercent: high = 85,
}: Tree): string[] {
  const isValid = Number(low) >= 0 && Number(low) < Number(high) && Number(high) <= 100;
  return sentences(
    !isValid &&
      `imageGCLowThresholdPercent (${shown(low)}) must be below imageGCHighThresholdPercent (${shown(high)}), and both from 0 to 100.`,
  );
}

function evictions(settings: Tree): string[] {
  const isThreshold = (value: string): boolean =>
    value.endsWith('%')
      ? Number(value.slice(0, -1)) >= 0 && Number(value.slice(0, -1)) <= 100
      : (parseQuantity(value) ?? 0) > 0;
  return ['evictionHard', 'evictionSoft'].flatMap((name) =>
    entriesOf(settings[name]).flatMap(([signal, value]) =>
      sentences(
        !SIGNAL.test(signal) && `${name} has the unknown signal ${shown(signal)}.`,
        !isThreshold(String(value)) && `${name} needs a positive quantity or a percentage for ${shown(signal)}.`,
        name === 'evictionSoft' &&
          !['0%', '100%'].includes(String(value)) &&
          !fieldOf(settings.evictionSoftGracePeriod, signal) &&
          `evictionSoft has ${shown(signal)}, so evictionSoftGracePeriod needs it too.`,
      ),
    ),
  );
}

function reservations(settings: Tree): string[] {
  const { reservedSystemCPUs: cpus, systemReservedCgroup, kubeReservedCgroup } = settings;
  const enforces = (prefix: string): boolean =>
    itemsOf(settings.enforceNodeAllocatable).some((name) => String(name).startsWith(prefix));
  return sentences(
    ...['systemReserved', 'kubeReserved'].flatMap((name) =>
      entriesOf(settings[name]).map(([resource, value]) =>
        ['cpu', 'memory', 'ephemeral-storage', 'pid'].includes(resource)
          ? !((parseQuantity(value) ?? -1) >= 0) &&
            `${name}.${resource} is ${shown(value)}, but must be a quantity such as 1Gi or 500m.`
          : `${name} cannot reserve ${shown(resource)}.`,
      ),
    ),
    !!cpus && !parseCpus(String(cpus)) && `reservedSystemCPUs is ${shown(cpus)}, but must be a list such as 0-1,4.`,
    !!cpus &&
      !!(systemReservedCgroup || kubeReservedCgroup) &&
      'reservedSystemCPUs cannot be used with systemReservedCgroup or kubeReservedCgroup.',
    enforces('system-reserved') && !systemReservedCgroup && 'To enforce system-reserved, set systemReservedCgroup.',
    enforces('kube-reserved') && !kubeReservedCgroup && 'To enforce kube-reserved, set kubeReservedCgroup.',
  );
}

function staticMemory({
  memoryManagerPolicy,
  reservedMemory,
  systemReserved,
  kubeReserved,
  evictionHard,
  mergeDefaultEvictionSettings,
}: Tree): string[] {
  if (memoryManagerPolicy !== 'Static') return [];
  const amounts = itemsOf(reservedMemory).map((entry) =>
    parseQuantity(fieldOf(fieldOf(entry, 'limits'), 'memory') ?? 0),
  );
  if (amounts.length === 0) return ['The memoryManagerPolicy Static needs reservedMemory.'];
  const forEviction =
    fieldOf(evictionHard, 'memory.available') ?? (evictionHard && !mergeDefaultEvictionSettings ? 0 : '100Mi');
  // The sum is NaN where the node decides: its own size for the system's share, or a percentage.
  const sum = (parts: (number | undefined)[]): number =>
    parts.reduce<number>((total, part) => total + (part ?? Number.NaN), 0);
  const needed = sum(
    [fieldOf(systemReserved, 'memory'), fieldOf(kubeReserved, 'memory') ?? 0, forEviction].map(parseQuantity),
  );
  return sentences(
    Math.abs(sum(amounts) - needed) >= 1 &&
      `reservedMemory must add up to the memory of systemReserved, kubeReserved and evictionHard, which is ${needed / 2 ** 20}Mi.`,
  );
}

function logsAndShutdown(settings: Tree): string[] {
  const { containerLogMaxFiles: files, containerLogMaxSize: size } = settings;
  const [whole = 0, critical = 0] = [settings.shutdownGracePeriod, settings.shutdownGracePeriodCriticalPods].map(
    (value) => Number(parseDuration(String(value)) ?? 0n) / 1e9,
  );
  return sentences(
    Number(files) < 2 && 'containerLogMaxFiles must be at least 2.',
    !!size &&
      parseQuantity(size) === undefined &&
      `containerLogMaxSize is ${shown(size)}, but must be a quantity such as 50Mi.`,
    critical > whole && 'shutdownGracePeriodCriticalPods must not be longer than shutdownGracePeriod.',
    [whole, critical].some((seconds) => seconds !== 0 && seconds < 1) &&
      'A shutdown grace period must be 0 or at least a second.',
    whole + critical > 0 &&
      itemsOf(settings.shutdownGracePeriodByPodPriority).length > 0 &&
      'shutdownGracePeriodByPodPriority cannot be used with the other shutdown grace periods.',
  );
}
