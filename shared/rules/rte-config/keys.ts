import { requireCovered } from '../../cluster/reader.ts';
import type { Hint } from '../../engine/function.ts';
import type { Scope } from '../../engine/rule.ts';
import { ConfigMaps, NODE_POOL_LABEL } from '../../openshift/core.ts';
import { KubeletConfigs, selectsPool } from '../../openshift/kubelet-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { groupsByPool, NUMA_RESOURCE_NAME, NumaOperators } from '../../openshift/numa.ts';
import { Pools } from '../../openshift/pools.ts';
import { listHostedSources } from './hosted-source.ts';

export const CONFIG_MAP_PREFIX = `${NUMA_RESOURCE_NAME}-`;
export const POOL_LABEL = 'nodegroup.nodetopology.openshift.io/machineconfigpool';
export const OPERATOR_LABEL = 'numaresourcesoperator.nodetopology.openshift.io/name';

export async function poolsWithConfigMaps({ reader, numaNamespace }: Scope): Promise<string[]> {
  const names = (await reader.list(ConfigMaps, { namespace: numaNamespace })).map(nameOf);
  return names.filter((name) => name.startsWith(CONFIG_MAP_PREFIX)).map((name) => name.slice(CONFIG_MAP_PREFIX.length));
}

/** The pools of every node group. */
export async function keys(scope: Scope): Promise<string[]> {
  const { reader } = scope;
  // Files with the exporter's ConfigMaps show that the rule applies, even without the resource.
  if (!reader.covers(NumaOperators)) return poolsWithConfigMaps(scope);
  const [operator, pools] = await Promise.all([reader.get(NumaOperators, NUMA_RESOURCE_NAME), reader.list(Pools)]);
  if (!operator) return [];
  if (operator.spec.nodeGroups.some((group) => !group.poolName)) requireCovered(reader, Pools);
  return [...groupsByPool(operator, pools).keys()];
}

export async function keysOfKubeletConfig({ name, trigger }: Hint, scope: Scope): Promise<string[]> {
  const { reader } = scope;
  const [every, pools, configs] = await Promise.all([keys(scope), reader.list(Pools), reader.list(KubeletConfigs)]);
  const config = configs.find((candidate) => nameOf(candidate) === name);
  const selected = pools.filter((pool) => config && selectsPool(config, pool)).map(nameOf);
  if (selected.length > 0) return selected.filter((pool) => every.includes(pool));
  // What a deleted one selected is lost with it. A name that a person mistyped must not reach every pool.
  if (trigger || config || every.length === 0) return every;
  const source = (await listHostedSources(reader)).find((candidate) => nameOf(candidate) === name);
  return every.filter((pool) => pool === source?.metadata.labels[NODE_POOL_LABEL]);
}
