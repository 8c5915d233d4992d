import { expect, test } from 'vitest';
import { merge } from '../../../test/support/memory.ts';
import { release } from '../../../test/support/release.ts';
import { performanceProfile, whyProfileIsRefused } from './profile.ts';
import { profileChanges } from './profile-changes.ts';

const PLAIN = {
  metadata: {},
  spec: { cpu: { reserved: '0,1', isolated: '2-9' }, nodeSelector: { 'node-role.kubernetes.io/cnf': '' } },
};
const profile = ({ annotations, ...spec }) =>
  performanceProfile.parse(merge(PLAIN, { metadata: { annotations }, spec }));
const machines = ({ minor = '4.18', ...more } = {}) => ({
  release: release(minor),
  architecture: 'amd64',
  hasMixedCpus: false,
  kubeletBase: { maxPods: 250 },
  ...more,
});
const pages = (...nodes) => ({ hugepages: { pages: nodes.map((node) => ({ size: '2M', count: 4, node })) } });
const kubelet = (settings) => ({ annotations: { 'kubeletconfig.experimental': JSON.stringify(settings) } });
const mixed = { cpu: { shared: '10' }, workloadHints: { mixedCpus: true } };
const frequencies = (isolatedCpuFreq) => ({ hardwareTuning: { isolatedCpuFreq, reservedCpuFreq: 1 } });

test.each([
  [{}, { cpu: { isolated: '2-5,6-9', balanceIsolated: true }, net: { devices: [{}] } }, {}, ''],
  [{}, { cpu: { isolated: '2-5,6-9' } }, { minor: '4.14' }, 'kernelArguments'],
  [{}, { cpu: { balanceIsolated: false } }, {}, 'kernelArguments'],
  [{ cpu: { balanceIsolated: false } }, {}, {}, 'kernelArguments'],
  [{}, { cpu: { reserved: '0-1' } }, {}, 'kubelet.conf 99-runtimes.conf'],
  [{}, { cpu: { offlined: '' } }, {}, 'set-cpus-offline.service'],
  [{ additionalKernelArgs: ['a', 'b'] }, { additionalKernelArgs: [' a  b'] }, {}, ''],
  [{ additionalKernelArgs: ['a', 'b'] }, { additionalKernelArgs: ['b', 'a'] }, {}, 'kernelArguments'],
  [pages(0), pages(0, 1), {}, 'hugepages-allocation-2048kB-NUMA1.service'],
  [pages(0, 1), pages(1, 0), {}, ''],
  [pages(0, 1), pages(1, 0), { minor: '4.14' }, 'the order of the units'],
  [{}, { workloadHints: { highPowerConsumption: true } }, {}, 'kernelArguments'],
  [{}, { workloadHints: { highPowerConsumption: true } }, { architecture: 'arm64' }, 'live'],
  [{}, { realTimeKernel: { enabled: true } }, {}, 'kernelType'],
  [{}, kubelet({ maxPods: 250, noSuch: 1, cpuManagerPolicy: 'none', systemReserved: { memory: '500Mi' } }), {}, ''],
  [{}, kubelet({ maxPods: 9 }), {}, 'kubelet.conf'],
  [{}, mixed, {}, ''],
  [{}, mixed, { hasMixedCpus: undefined }, 'unknown'],
  [{}, frequencies(1), {}, 'kernelArguments'],
  [frequencies(1), frequencies(2), {}, 'live'],
  [{}, { net: { userLevelNetworking: true } }, {}, 'live'],
  [{}, { annotations: { 'performance.openshift.io/enable-rps': 'true' } }, {}, ''],
  [
    {},
    { annotations: { 'performance.openshift.io/enable-rps': 'true' } },
    { minor: '4.20' },
    '99-netdev-physical-rps.rules update-rps@.service',
  ],
])('from %j to %j on %j reaches "%s"', (before, after, on, wanted) => {
  const reached = profileChanges(profile(before), profile(after), machines(on)).flatMap(({ reaches }) => reaches);
  expect(reached.map((path) => path.split('/').at(-1)).join(' ')).toBe(wanted);
});

test.each([
  [{ cpu: { reserved: '0-2' } }, {}, 'overlap'],
  [{ cpu: { isolated: '2, 3' } }, {}, 'with no spaces'],
  [{ hugepages: { pages: [{ size: '512M' }] } }, {}, 'must be one of 2M, 1G'],
  [pages(0, 0), {}, 'one size twice'],
  [pages(0), { minor: '4.22' }, 'needs a defaultHugepagesSize'],
  [{ kernelPageSize: '64k' }, {}, 'cannot have the kernelPageSize'],
  [{ workloadHints: { highPowerConsumption: true, perPodPowerManagement: true } }, {}, 'cannot both'],
  [{ hardwareTuning: { isolatedCpuFreq: 1 } }, {}, 'both frequencies'],
  [{ net: { devices: [{ vendorID: '8086' }] } }, {}, '0x8086'],
  [{ nodeSelector: { second: '' } }, {}, 'exactly one label'],
  [{ annotations: { 'kubeletconfig.experimental': 'maxPods: 9' } }, {}, 'JSON'],
])('%j on %j is refused with "%s"', (given, on, words) => {
  expect(whyProfileIsRefused(profile(given), machines(on))).toEqual([expect.stringContaining(words)]);
});
