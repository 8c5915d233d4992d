import { expect, test } from 'vitest';
import { release } from '../../../test/support/release.ts';
import { KUBELET_CONF } from '../../openshift/machine-configs.ts';
import { KUBELET_LOGGING, NODE_SIZING } from './generated-files.ts';
import { generateKubelet } from './kubelet.ts';
import { whyKubeletStops } from './kubelet-start.ts';

const base = { maxPods: 250, rotateCertificates: true, protectKernelDefaults: true, tlsMinVersion: 'VersionTLS12' };
const generate = (spec, minor = '4.18', more = {}) =>
  generateKubelet(spec, { base: { ...base, ...more }, release: release(minor), isControlPlane: false });

test.each([
  ['a name in any letter case', { maxpods: 9 }, { maxPods: 9 }],
  ['a zero does not replace a value', { maxPods: 0, rotateCertificates: false }, {}],
  ['an optional flag keeps false', { cpuCFSQuota: false, runOnce: false }, { cpuCFSQuota: false }],
  ['protectKernelDefaults can be turned off', { protectKernelDefaults: false }, { protectKernelDefaults: undefined }],
  ['a duration is spelt as Go does', { syncFrequency: '90s' }, { syncFrequency: '1m30s' }],
  ['an unknown setting is dropped', { maxPod: 9 }, {}],
  [
    'most of systemReserved goes elsewhere',
    { systemReserved: { cpu: '1', pid: '9' } },
    { systemReserved: { pid: '9' } },
  ],
])('in kubelet.conf, %s', (_, kubeletConfig, changed) => {
  expect(JSON.parse(generate({ kubeletConfig }).files[KUBELET_CONF])).toEqual({ ...base, ...changed });
});

test('reserved CPUs clear the cgroup of the reservation', () => {
  const of422 = {
    systemReservedCgroup: '/system.slice',
    enforceNodeAllocatable: ['pods', 'system-reserved-compressible'],
  };
  const { files } = generate({ kubeletConfig: { reservedSystemCPUs: '0-1' } }, '4.22', of422);
  expect(JSON.parse(files[KUBELET_CONF])).toEqual({
    ...base,
    reservedSystemCPUs: '0-1',
    enforceNodeAllocatable: ['pods'],
  });
});

test.each([
  [{}, []],
  [{ logLevel: 4 }, [KUBELET_LOGGING]],
  [{ autoSizingReserved: false }, [NODE_SIZING]],
  [{ kubeletConfig: { systemReserved: { memory: '2Gi' } } }, [NODE_SIZING]],
])('%j writes %j besides kubelet.conf', (spec, paths) => {
  expect(Object.keys(generate(spec).files)).toEqual([...paths, KUBELET_CONF]);
});

test.each([
  [{ logLevel: 0 }, ['4.18', '4.20']],
  [{ kubeletConfig: { maxPods: '500' } }, ['4.18', '4.20', '4.22']],
  [{ kubeletConfig: { syncFrequency: 5 } }, ['4.18', '4.20', '4.22']],
  [{ kubeletConfig: { systemReserved: { cpu: 1 } } }, ['4.18']],
  [{ kubeletConfig: { failSwapOn: false } }, ['4.22']],
  [{ kubeletConfig: { systemReservedCgroup: '/a', systemCgroups: '/b' } }, ['4.22']],
  [{ autoSizingReserved: true, kubeletConfig: { systemReserved: { cpu: '1' } } }, ['4.18', '4.20', '4.22']],
])('%j is refused on %j', (spec, releases) => {
  expect(['4.18', '4.20', '4.22'].filter((minor) => generate(spec, minor).refusals.length > 0)).toEqual(releases);
});

test('a TLS profile is unknown only if it may be the one in force', () => {
  expect(generate({ tlsSecurityProfile: { type: 'Old' } }).doubt).toBeUndefined();
  expect(
    generate({ tlsSecurityProfile: { type: 'Custom', custom: { minTLSVersion: 'VersionTLS12' } } }).doubt,
  ).toContain('TLS');
});

const STATIC = { memoryManagerPolicy: 'Static', systemReserved: { memory: '1Gi' } };
const reserving = (memory) => ({ ...STATIC, reservedMemory: [{ numaNode: 0, limits: { memory } }] });

test.each([
  [{ imageGCHighThresholdPercent: 80 }, { imageGCHighThresholdPercent: 81 }],
  [{ topologyManagerPolicy: 'single-numa' }, { topologyManagerPolicy: 'single-numa-node' }],
  [{ cpuManagerPolicy: 'Static' }, { cpuManagerPolicy: 'static' }],
  [
    { cpuManagerPolicyOptions: { 'full-pcpus-only': 'true' } },
    { cpuManagerPolicy: 'static', cpuManagerPolicyOptions: { 'full-pcpus-only': 'true' } },
  ],
  [STATIC, reserving('1124Mi')],
  [reserving('1Gi'), { ...reserving('1Gi'), systemReserved: undefined }],
  [
    { evictionSoft: { 'memory.available': '5%' } },
    { evictionSoft: { 'memory.available': '5%' }, evictionSoftGracePeriod: { 'memory.available': '1m' } },
  ],
  [{ evictionHard: { 'memory.free': '1Gi' } }, { evictionHard: { 'nodefs.inodesFree': '4%' } }],
  [{ kubeReserved: { memory: '1GB' } }, { kubeReserved: { memory: '1G', cpu: '500m' } }],
  [{ reservedSystemCPUs: '0, 1' }, { reservedSystemCPUs: '0,1' }],
  [{ enforceNodeAllocatable: ['kube-reserved'] }, { enforceNodeAllocatable: ['pods'] }],
  [{ containerLogMaxFiles: 1 }, { containerLogMaxFiles: 2 }],
  [{ containerLogMaxSize: '50MB' }, { containerLogMaxSize: '50Mi' }],
  [{ shutdownGracePeriodCriticalPods: '10s' }, { shutdownGracePeriod: '30s', shutdownGracePeriodCriticalPods: '10s' }],
  [{ allowedUnsafeSysctls: ['vm.max_map_count'] }, { allowedUnsafeSysctls: ['kernel.msg*', 'net.core.somaxconn'] }],
])('%j stops the kubelet, and %j does not', (bad, good) => {
  expect([whyKubeletStops(bad).length, whyKubeletStops(good)]).toEqual([1, []]);
});
