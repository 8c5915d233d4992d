import { getReferenced, isNamespaceActive, notCollected, requireCovered } from '../../cluster/reader.ts';
import { distinct } from '../../data.ts';
import type { Scope, Subject } from '../../engine/rule.ts';
import { type ConfigMap, ConfigMaps, mcoAnnotation, Nodes } from '../../openshift/core.ts';
import { type KubeletConfig, KubeletConfigs, selectsPool } from '../../openshift/kubelet-configs.ts';
import { type MachineConfig, MachineConfigs } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import {
  groupsByPool,
  NUMA_NAMESPACE,
  NUMA_RESOURCE_NAME,
  type NumaOperator,
  NumaOperators,
} from '../../openshift/numa.ts';
import { type Pool, Pools } from '../../openshift/pools.ts';
import { isEmpty } from '../../openshift/selectors.ts';
import { HOSTED_NAMESPACE, hostedSourcesOf } from './hosted-source.ts';
import { CONFIG_MAP_PREFIX } from './keys.ts';

export interface Exporter {
  poolName: string;
  namespace: string;
  operator: NumaOperator;
  configMap: ConfigMap | undefined;
}

export interface PoolInputs {
  pool: Pool;
  everyKubeletConfig: KubeletConfig[];
  /** Those that the operator or the nodes take for this pool. */
  kubeletConfigs: KubeletConfig[];
  /** The rendered configs that the nodes run. Read only where they decide. */
  running: { name: string; config: MachineConfig | undefined }[];
}

export type Snapshot = { subject: Subject } & (
  | { notApplicable: string }
  | { exporter: Exporter; hostedSources: ConfigMap[] }
  | ({ exporter: Exporter } & PoolInputs)
);

export async function observe(poolName: string, scope: Scope): Promise<Snapshot | undefined> {
  const { reader, settings } = scope;
  const namespace = settings.get(NUMA_NAMESPACE);
  requireCovered(reader, NumaOperators);
  const [operator, pool] = await Promise.all([
    reader.get(NumaOperators, NUMA_RESOURCE_NAME),
    reader.get(Pools, poolName),
  ]);
  if (!operator || !groupsByPool(operator, pool ? [pool] : []).has(poolName)) {
    return pool && { subject: { resource: Pools, object: pool }, notApplicable: 'The pool is in no NUMA node group.' };
  }
  const subject = pool ? { resource: Pools, object: pool } : { resource: NumaOperators, object: operator };
  const [isActive, configMap] = await Promise.all([
    isNamespaceActive(reader, namespace),
    reader.get(ConfigMaps, CONFIG_MAP_PREFIX + poolName, namespace),
  ]);
  if (!isActive) return { subject, notApplicable: `Namespace ${namespace} is absent or terminating.` };
  if (!configMap) requireCovered(reader, ConfigMaps, namespace);
  const exporter = { poolName, namespace, operator, configMap };
  if (pool) return { subject, exporter, ...(await observePool(scope, pool, exporter)) };

  const hostedSources = await hostedSourcesOf(reader, poolName);
  if (
    hostedSources.length === 0 &&
    reader.source !== 'cluster' &&
    ((await reader.list(Pools)).length > 0 || !reader.covers(ConfigMaps, HOSTED_NAMESPACE))
  ) {
    notCollected(Pools, { name: poolName });
  }
  return { subject, exporter, hostedSources };
}

async function observePool(scope: Scope, pool: Pool, { operator, configMap }: Exporter): Promise<PoolInputs> {
  const { reader } = scope;
  const everyKubeletConfig = await reader.list(KubeletConfigs);
  // The operator takes an empty selector for its first pool; the nodes never get it.
  const [firstPool] = everyKubeletConfig.some(hasEmptySelector)
    ? groupsByPool(operator, await reader.list(Pools)).keys()
    : [];
  const kubeletConfigs = everyKubeletConfig.filter(
    (config) => selectsPool(config, pool) || (firstPool === nameOf(pool) && hasEmptySelector(config)),
  );
  const { paused, configuration } = pool.spec;
  // A cluster with no KubeletConfig leaves no trace of the kind in a dump, but the pool's list of inputs shows it.
  const mayHaveKubeletConfig =
    !!configMap?.metadata.ownerReferences.length ||
    configuration.source.some(({ name }) => /^99-.*-generated-kubelet/.test(name)) ||
    (reader.source === 'dump' && configuration.source.length === 0);
  if (!paused && mayHaveKubeletConfig) requireCovered(reader, KubeletConfigs);

  const nodesDecide = paused || !kubeletConfigs.some((config) => config.spec.kubeletConfig);
  return { pool, everyKubeletConfig, kubeletConfigs, running: nodesDecide ? await runningConfigs(scope, pool) : [] };
}

function hasEmptySelector({ spec }: KubeletConfig): boolean {
  return !!spec.machineConfigPoolSelector && isEmpty(spec.machineConfigPoolSelector);
}

async function runningConfigs({ reader }: Scope, pool: Pool): Promise<PoolInputs['running']> {
  const { configuration, updatedMachineCount } = pool.status;
  // Without the nodes, the status is right unless a rollout has begun.
  if (configuration.name !== pool.spec.configuration.name && updatedMachineCount > 0) requireCovered(reader, Nodes);
  const onNodes = (await reader.nodesOf(pool)).map((node) => mcoAnnotation(node, 'currentConfig')).filter(Boolean);
  const names = onNodes.length > 0 ? distinct(onNodes).sort() : [configuration.name].filter(Boolean);
  return Promise.all(names.map(async (name) => ({ name, config: await getReferenced(reader, MachineConfigs, name) })));
}
