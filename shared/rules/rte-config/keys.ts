import type { Scope } from '../../engine/rule.ts';
import { type ConfigMap, ConfigMaps, NODE_POOL_LABEL } from '../../openshift/core.ts';
import { KubeletConfigs, selectsPool } from '../../openshift/kubelet-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import {
  groupsByPool,
  NUMA_NAMESPACE,
  NUMA_RESOURCE_NAME,
  NumaOperators,
  poolOfExporter,
  poolsOfGroup,
} from '../../openshift/numa.ts';
import { inheritsFromWorker, Pools } from '../../openshift/pools.ts';
import { listHostedSources } from './hosted-source.ts';

export const POOL_LABEL = 'nodegroup.nodetopology.openshift.io/machineconfigpool';
export const OPERATOR_LABEL = 'numaresourcesoperator.nodetopology.openshift.io/name';

export function poolsOfConfigMaps(configMaps: ConfigMap[]): string[] {
  return configMaps.flatMap(({ metadata }) => poolOfExporter(metadata) ?? []);
}

/** The pools of every node group. */
export async function keys({ reader, settings }: Scope): Promise<string[]> {
  const [operator, pools] = await Promise.all([
    reader.get(NumaOperators, NUMA_RESOURCE_NAME, { ifUncollected: 'none' }),
    reader.list(Pools, { ifUncollected: 'none' }),
  ]);
  // Files with the exporter's ConfigMaps show that the rule applies, even without the resource.
  if (!operator)
    return poolsOfConfigMaps(await reader.tracesInFiles(ConfigMaps, { namespace: settings.get(NUMA_NAMESPACE) }));
  // If a group selects no pool, the files may lack the pools. The second list throws in that case.
  const findsNone = operator.spec.nodeGroups.some((group) => poolsOfGroup(group, pools).length === 0);
  return [...groupsByPool(operator, findsNone ? await reader.list(Pools) : pools).keys()];
}

/** The pools that a KubeletConfig reaches, also by way of `worker`. Undefined if there is no KubeletConfig of that name. */
async function poolsOfKubeletConfig(name: string, scope: Scope): Promise<string[] | undefined> {
  const { reader } = scope;
  const [every, pools, configs] = await Promise.all([
    keys(scope),
    reader.list(Pools, { ifUncollected: 'none' }),
    reader.list(KubeletConfigs, { ifUncollected: 'none' }),
  ]);
  const config = configs.find((candidate) => nameOf(candidate) === name);
  if (!config) return undefined;
  const selected = pools.filter((pool) => selectsPool(config, pool)).map(nameOf);
  const heirs = selected.includes('worker') ? pools.filter(inheritsFromWorker).map(nameOf) : [];
  return selected.length > 0 ? every.filter((pool) => selected.includes(pool) || heirs.includes(pool)) : every;
}

/** If the KubeletConfig was deleted, nothing shows which pools it selected, so every pool is checked. */
export async function keysForKubeletConfigEvent({ name }: { name: string }, scope: Scope): Promise<string[]> {
  const { reader, settings } = scope;
  reader.readAhead(reader.isNamespaceActive(settings.get(NUMA_NAMESPACE)));
  return (await poolsOfKubeletConfig(name, scope)) ?? keys(scope);
}

/** A name that a person mistyped must not reach every pool. */
export async function keysForKubeletConfigName(name: string, scope: Scope): Promise<string[]> {
  const [reached, every] = await Promise.all([poolsOfKubeletConfig(name, scope), keys(scope)]);
  if (reached || every.length === 0) return reached ?? [];
  const source = (await listHostedSources(scope.reader, 'none')).find((candidate) => nameOf(candidate) === name);
  return every.filter((pool) => pool === source?.metadata.labels[NODE_POOL_LABEL]);
}
