import { notCollected } from '../../cluster/object-source.ts';
import type { Reader } from '../../cluster/reader.ts';
import type { Scope, Subject } from '../../engine/rule.ts';
import { type Verdict, withDeadline } from '../../engine/verdict.ts';
import { orUnknown, PoolwardenError, type Unknown } from '../../errors.ts';
import { HOLD_POLICY } from '../../openshift/admission.ts';
import { type ConfigMap, ConfigMaps } from '../../openshift/core.ts';
import {
  type KubeletConfig,
  KubeletConfigs,
  type KubeletSettings,
  kubeletSettingsOf,
} from '../../openshift/kubelet-configs.ts';
import { MachineConfigNames, MachineConfigs } from '../../openshift/machine-configs.ts';
import { isOwner, type KubeObject, nameOf } from '../../openshift/meta.ts';
import {
  EXPORTER_PREFIX,
  groupsByPool,
  NUMA_NAMESPACE,
  NUMA_RESOURCE_NAME,
  type NumaOperator,
  NumaOperators,
  operatorReleaseOf,
} from '../../openshift/numa.ts';
import { isStatusStripped, isUpdated, type Pool, Pools } from '../../openshift/pools.ts';
import { inRelease } from '../../openshift/release-table.ts';
import { matches } from '../../openshift/selectors.ts';
import { readPolicyInForce } from '../../pools/read-guard.ts';
import { type RunningConfig, readRunningConfigs } from '../../pools/read-rollout.ts';
import { hostedSourcesOf } from './hosted-source.ts';
import { verdict, words } from './reasons.ts';

export interface Exporter {
  poolName: string;
  namespace: string;
  operator: NumaOperator;
  configMap: ConfigMap | undefined;
}

export interface PoolInputs {
  pool: Pool;
  everyKubeletConfig: KubeletConfig[];
  /** The KubeletConfigs whose values the NUMA operator gives to this pool's topology exporter. */
  exported: KubeletConfig[];
  /** The configs that the nodes run. They are read only while the pool is paused, or if `exported` is empty. */
  running: RunningConfig[];
  /** Otherwise, for an updated pool: the kubelet settings in its rendered config, or why they are unknown. */
  rendered?: KubeletSettings | Unknown;
  /** For a paused pool: whether the cluster's release has admission policies. Undefined if nothing shows the release. */
  canHavePolicy?: boolean;
  /** Whether the hold policy is installed. Undefined if that was not read. */
  hasPolicy?: boolean;
}

export type Snapshot = { subject: Subject } & (
  | { notApplicable: string }
  | { exporter: Exporter; hostedSources: ConfigMap[] }
  | ({ exporter: Exporter } & PoolInputs)
);

export async function observe(poolName: string, scope: Scope): Promise<Snapshot | undefined> {
  const { reader, settings } = scope;
  const namespace = settings.get(NUMA_NAMESPACE);
  const [operator, pool] = await Promise.all([
    reader.get(NumaOperators, NUMA_RESOURCE_NAME),
    reader.get(Pools, poolName, { ifUncollected: 'none' }),
  ]);
  if (!operator || !groupsByPool(operator, pool ? [pool] : []).has(poolName)) {
    return (
      pool && {
        subject: { resource: Pools, object: pool },
        notApplicable: `Pool ${poolName} is not in any node group of the NUMAResourcesOperator.`,
      }
    );
  }
  const subject = pool ? { resource: Pools, object: pool } : { resource: NumaOperators, object: operator };
  if (pool) readAheadFor(reader, pool);
  const [isActive, configMap] = await Promise.all([
    reader.isNamespaceActive(namespace),
    reader.get(ConfigMaps, EXPORTER_PREFIX + poolName, { namespace }),
  ]);
  if (!isActive) return { subject, notApplicable: `Namespace ${namespace} is absent or terminating.` };
  const exporter = { poolName, namespace, operator, configMap };
  if (pool) return { subject, exporter, ...(await observePool(reader, pool, exporter)) };

  // No MachineConfigPool has this name, so it must be a HyperShift NodePool. A cluster never has both kinds of pool.
  const hasPools = (await reader.tracesInFiles(Pools)).length > 0;
  const found = await hostedSourcesOf(reader, poolName, 'none');
  if (found.length === 0 && hasPools) reader.confirmAbsent(Pools, poolName);
  return {
    subject,
    exporter,
    hostedSources: found.length > 0 ? found : await hostedSourcesOf(reader, poolName, 'unknown'),
  };
}

/** What `observePool` will ask for, as far as the pool alone shows it. */
function readAheadFor(reader: Reader, pool: Pool): void {
  reader.readAhead(reader.list(KubeletConfigs));
  if (pool.spec.paused) reader.readAhead(readRunningConfigs(reader, pool));
  else if (isUpdated(pool)) reader.readAhead(reader.get(MachineConfigs, pool.status.configuration.name));
}

async function observePool(reader: Reader, pool: Pool, { operator, configMap }: Exporter): Promise<PoolInputs> {
  const everyKubeletConfig = await readKubeletConfigs(reader, pool, configMap);
  const { paused } = pool.spec;
  const exported = await exportedFor(reader, pool, operator, everyKubeletConfig);
  const nodesDecide = paused || exported.length === 0;
  const [running, rendered, canHavePolicy, hasPolicy] = await Promise.all([
    nodesDecide ? readRunningConfigs(reader, pool) : [],
    nodesDecide ? undefined : orUnknown(() => readRenderedSettings(reader, pool)),
    paused ? releaseHasPolicies(reader, pool, operator) : undefined,
    paused && exported.length > 0 ? readHoldPolicy(reader) : undefined,
  ]);
  return { pool, everyKubeletConfig, exported, running, rendered, canHavePolicy, hasPolicy };
}

/** The answer only chooses the words of a message, so a failed read must not stop a repair. */
async function readHoldPolicy(reader: Reader): Promise<boolean | undefined> {
  try {
    return !!(await readPolicyInForce(reader, HOLD_POLICY));
  } catch (error) {
    if (error instanceof PoolwardenError) return undefined;
    throw error;
  }
}

async function readKubeletConfigs(
  reader: Reader,
  pool: Pool,
  configMap: ConfigMap | undefined,
): Promise<KubeletConfig[]> {
  const { paused, configuration } = pool.spec;
  // A cluster with no KubeletConfig leaves no trace of the kind in a dump, but the pool's list of inputs shows it.
  const hasSome =
    !!configMap?.metadata.ownerReferences.length ||
    configuration.source.some(({ name }) => /^99-.*-generated-kubelet/.test(name));
  const withoutSign = configuration.source.length > 0 ? 'none' : 'none-if-written-by-hand';
  const ifUncollected = paused ? 'none' : hasSome ? 'unknown' : withoutSign;
  const living = async (from: Reader): Promise<KubeletConfig[]> =>
    (await from.list(KubeletConfigs, { ifUncollected })).filter((config) => !awaitsCollector(config));
  const configs = await living(reader);
  // The list may be older than the ConfigMap. A new owner would then look like a deleted one, so list again.
  return !paused && deadOwnersOf(configMap, configs).length > 0 ? living(reader.fresh()) : configs;
}

/** The operator uses a KubeletConfig only for the first pool that it selects, in the order of the node groups. */
async function exportedFor(
  reader: Reader,
  pool: Pool,
  operator: NumaOperator,
  configs: KubeletConfig[],
): Promise<KubeletConfig[]> {
  const selects = ({ spec }: KubeletConfig, { metadata }: Pool): boolean =>
    matches(spec.machineConfigPoolSelector, metadata.labels);
  const candidates = configs.filter((config) => config.spec.kubeletConfig && selects(config, pool));
  if (candidates.length === 0 || operator.spec.nodeGroups[0]?.poolName === nameOf(pool)) return candidates;
  const pools = await reader.list(Pools);
  const order = [...groupsByPool(operator, pools).keys()];
  const earlierNames = new Set(order.slice(0, order.indexOf(nameOf(pool))));
  const earlier = pools.filter((other) => earlierNames.has(nameOf(other)));
  return candidates.filter((config) => !earlier.some((other) => selects(config, other)));
}

async function readRenderedSettings(reader: Reader, pool: Pool): Promise<KubeletSettings | undefined> {
  if (isStatusStripped(pool)) throw notCollected(Pools, { what: `the status of pool ${nameOf(pool)}` });
  if (!isUpdated(pool)) return undefined;
  const { name } = pool.status.configuration;
  // Manifests with no MachineConfig at all are only about the exporter's ConfigMap.
  const config = await reader.get(MachineConfigs, name, { ifUncollected: 'none-if-written-by-hand' });
  if (!config && (await reader.tracesInFiles(MachineConfigNames)).length > 0)
    reader.confirmAbsent(MachineConfigs, name);
  return config && kubeletSettingsOf(config);
}

/** Admission policies came with 4.17. A paused pool's target is of the cluster's release, even if its nodes are not. */
async function releaseHasPolicies(
  reader: Reader,
  { spec }: Pool,
  operator: NumaOperator,
): Promise<boolean | undefined> {
  const operatorRelease = operatorReleaseOf(operator);
  if (operatorRelease === 'from 4.18') return true;
  const target = await reader.get(MachineConfigs, spec.configuration.name, { ifUncollected: 'none' });
  return inRelease(target, 'hasAdmissionPolicies') ?? (operatorRelease === 'to 4.15' ? false : undefined);
}

export type Owner = ConfigMap['metadata']['ownerReferences'][number];

/** After a foreground deletion, a KubeletConfig stays only until the garbage collector has removed what it owns. */
function awaitsCollector({ metadata }: KubeletConfig): boolean {
  return !!metadata.deletionTimestamp && metadata.finalizers.includes('foregroundDeletion');
}

/**
 * The ConfigMap's owners that no longer exist. The garbage collector will delete the ConfigMap because of them. If the
 * admission policy has refused it during a pause, its next attempt can be up to 1,000 seconds away.
 */
export function deadOwnersOf(configMap: ConfigMap | undefined, living: KubeletConfig[]): Owner[] {
  const owners = configMap?.metadata.ownerReferences ?? [];
  return owners.filter(
    (owner) => owner.kind === KubeletConfigs.kind && !living.some((config) => isOwner(owner, config)),
  );
}

export function waitForDeletion(kind: string, object: KubeObject): Verdict {
  const { uid, finalizers, deletionTimestamp } = object.metadata;
  const problem = `${kind} ${nameOf(object)} is being deleted.`;
  const cure = words.deletionOverdue(finalizers);
  return withDeadline(verdict('OwnerGone', problem), {
    about: `deletion of ${uid}`,
    since: deletionTimestamp,
    overdue: verdict('DeletionStuck', `${problem} ${cure}`),
  });
}
