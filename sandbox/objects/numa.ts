import { NUMA_NAMESPACE, NUMA_RESOURCE_NAME, NumaOperators } from '../../shared/openshift/numa.ts';
import { CONFIG_MAP_PREFIX, OPERATOR_LABEL, POOL_LABEL } from '../../shared/rules/rte-config/keys.ts';
import type { Manifest } from '../client.ts';
import { condition } from './core.ts';

export const SINGLE_NODE = { topologyManagerPolicy: 'single-numa-node', topologyManagerScope: 'container' };
export const RESTRICTED = { topologyManagerPolicy: 'restricted', topologyManagerScope: 'pod' };

export function numaOperator(spec: object, status?: object): Manifest {
  return {
    apiVersion: NumaOperators.apiVersion,
    kind: NumaOperators.kind,
    metadata: { name: NUMA_RESOURCE_NAME },
    spec,
    status,
  };
}

/** The status of an Available operator of that release, with `config` over its defaults. */
export function numaStatus(
  release: '4.15' | '4.17' | '4.22',
  pools: string[],
  config: object = {},
  generation = 1,
): object {
  const later =
    release === '4.15' ? {} : { podsFingerprinting: 'EnabledExclusiveResources', infoRefreshPause: 'Disabled' };
  const merged = {
    podsFingerprinting: 'Enabled',
    infoRefreshMode: 'Periodic',
    infoRefreshPeriod: '10s',
    ...later,
    ...config,
  };
  const available = condition('Available', true, release === '4.15' ? {} : { observedGeneration: generation });
  const conditions = [available, condition('Progressing', false), condition('Degraded', false)];
  const status = { conditions, machineconfigpools: pools.map((name) => ({ name, config: merged })) };
  if (release !== '4.22') return status;
  const nodeGroups = pools.map((selector) => ({
    selector,
    config: merged,
    daemonsets: { name: CONFIG_MAP_PREFIX + selector },
  }));
  return { ...status, nodeGroups, conditions: [...conditions, condition('MachineConfigPoolPaused', false)] };
}

export function exporterConfigMap(pool: string, content = '', metadata: object = {}): Manifest {
  const labels = { [OPERATOR_LABEL]: NUMA_RESOURCE_NAME, [POOL_LABEL]: pool };
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: CONFIG_MAP_PREFIX + pool, namespace: NUMA_NAMESPACE.usual, labels, ...metadata },
    data: { 'config.yaml': content },
  };
}
