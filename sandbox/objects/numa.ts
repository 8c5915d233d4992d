import type { Manifest } from '../manifest.ts';
import { condition, MCO } from './core.ts';

export const NUMA_NAMESPACE = 'openshift-numaresources';
const NAME = 'numaresourcesoperator';

export const SINGLE_NODE = { topologyManagerPolicy: 'single-numa-node', topologyManagerScope: 'container' };
export const RESTRICTED = { topologyManagerPolicy: 'restricted', topologyManagerScope: 'pod' };

export type NumaRelease = '4.15' | '4.17' | '4.22';

export function numaOperator(spec: object = {}, status?: object): Manifest {
  return {
    apiVersion: 'nodetopology.openshift.io/v1',
    kind: 'NUMAResourcesOperator',
    metadata: { name: NAME },
    spec,
    status,
  };
}

/** The status of an Available operator of that release, with `config` merged into its defaults. */
export function numaStatus(release: NumaRelease, pools: string[], config: object = {}, generation = 1): object {
  const defaults =
    release === '4.15'
      ? { podsFingerprinting: 'Enabled' }
      : { podsFingerprinting: 'EnabledExclusiveResources', infoRefreshPause: 'Disabled' };
  const merged = { ...defaults, infoRefreshMode: 'Periodic', infoRefreshPeriod: '10s', ...config };
  const daemonSetOf = (pool: string): object => ({ namespace: NUMA_NAMESPACE, name: `${NAME}-${pool}` });
  // Up to 4.17 no condition has a generation.
  const observed = release === '4.22' ? { observedGeneration: generation } : {};
  const conditions = [
    condition('Available', true, observed),
    condition('Upgradeable', true, observed),
    condition('Progressing', false),
    condition('Degraded', false),
  ];
  const status = {
    conditions,
    machineconfigpools: pools.map((name) => ({ name, config: merged })),
    daemonsets: pools.map(daemonSetOf),
    relatedObjects: [
      { group: '', resource: 'namespaces', name: NUMA_NAMESPACE },
      { group: MCO, resource: 'kubeletconfigs', name: '' },
      { group: MCO, resource: 'machineconfigs', name: '' },
      { group: 'topology.node.k8s.io', resource: 'noderesourcetopologies', name: '' },
      ...pools.map((pool) => ({ group: 'apps', resource: 'daemonsets', ...daemonSetOf(pool) })),
    ],
  };
  if (release !== '4.22') return status;
  const nodeGroups = pools.map((selector) => ({ selector, config: merged, daemonsets: daemonSetOf(selector) }));
  return { ...status, nodeGroups, conditions: [...conditions, condition('MachineConfigPoolPaused', false, observed)] };
}

export function exporterConfigMap(pool: string, content = '', metadata: object = {}): Manifest {
  const labels = {
    'numaresourcesoperator.nodetopology.openshift.io/name': NAME,
    'nodegroup.nodetopology.openshift.io/machineconfigpool': pool,
  };
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: `${NAME}-${pool}`, namespace: NUMA_NAMESPACE, labels, ...metadata },
    data: { 'config.yaml': content },
  };
}
