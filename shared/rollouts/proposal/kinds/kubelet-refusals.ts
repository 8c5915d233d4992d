import { leavesOf } from '../../../json-tree.ts';
import type { KubeObject } from '../../../openshift/meta.ts';
import { isControlPlane, type Pool } from '../../../openshift/pools.ts';
import { inRelease } from '../../../openshift/release-table.ts';
import { type Manifest, specOf } from '../manifest.ts';
import { payloadOf } from './kubelet-file.ts';

/** Why the operator would refuse a KubeletConfig for a pool, each as a sentence. `target` tells the release. */
export function whyKubeletConfigIsRefused(config: Manifest, pool: Pool, target: KubeObject | undefined): string[] {
  const { logLevel, autoSizingReserved } = specOf(config);
  const payload = payloadOf(config);
  const sets = (name: string): boolean =>
    leavesOf(payload).some(
      ([path, value]) =>
        (path === name || path.startsWith(`${name}.`)) && value !== '' && value !== null && String(value) !== '',
    );
  const refusesSwap = inRelease(target, 'refusesSwapSettings') !== false;
  const forbidden = [
    ...['cgroupDriver', 'clusterDNS', 'clusterDomain', 'featureGates', 'staticPodPath'].filter(sets),
    ...(refusesSwap ? ['failSwapOn', 'memorySwap.swapBehavior'].filter(sets) : []),
    ...(isControlPlane(pool) && payload.staticPodPath === '' ? ['staticPodPath'] : []),
  ];
  const { systemReservedCgroup, systemCgroups } = payload;
  return [
    ...forbidden.map((name) => `spec.kubeletConfig.${name} may not be set. Remove it.`),
    autoSizingReserved === true &&
      sets('systemReserved') &&
      'spec.kubeletConfig.systemReserved cannot be used together with spec.autoSizingReserved. Remove one of them.',
    !!systemReservedCgroup &&
      !!systemCgroups &&
      systemReservedCgroup !== systemCgroups &&
      'spec.kubeletConfig.systemReservedCgroup differs from systemCgroups. Make them the same.',
    typeof logLevel === 'number' &&
      (logLevel < 0 || logLevel > 10) &&
      'spec.logLevel is out of range. Use a number from 0 to 10.',
  ].filter((reason) => typeof reason === 'string');
}
