import { TARGET_PROFILE } from '../../annotations.ts';
import type { Reader } from '../../cluster/reader.ts';
import { distinct } from '../../data.ts';
import type { Scope, Subject } from '../../engine/rule.ts';
import { orUnknown, type PoolwardenError, Unknown } from '../../errors.ts';
import { CLUSTER, type ConfigMap, ConfigMaps } from '../../openshift/core.ts';
import {
  acceptanceOf,
  type KubeletConfig,
  KubeletConfigs,
  selectsPool,
  suffixOf,
  winnerOn,
} from '../../openshift/kubelet-configs.ts';
import {
  type NodeConfig,
  NodeConfigs,
  OPERANDS,
  type Operand,
  type StaticPodOperator,
} from '../../openshift/latency.ts';
import { type MachineConfig, MachineConfigNames, MachineConfigs } from '../../openshift/machine-configs.ts';
import { isOwner, nameOf } from '../../openshift/meta.ts';
import { inheritsFromWorker, isCustom, type Pool, Pools } from '../../openshift/pools.ts';
import {
  type FrequenciesOnNodes,
  frequencyAskedBy,
  generatedName,
  hasFrequency,
  NAMES_OF_99S,
  readFrequenciesOnNodes,
  TEMPLATE,
} from './frequency.ts';

export interface ControlPlanePart {
  operand: Operand;
  operator: StaticPodOperator | undefined;
  /** Set if a dump lacks the operator, so that nothing is known about it. */
  gap?: PoolwardenError;
  /** The ConfigMap `config-<revision>` of each revision in use. They are read only while a target profile is set. */
  revisions: ConfigMap[];
}

export interface Workers {
  pool: Pool;
  /** False if the spec names no profile and no target is set. */
  isProfileWanted: boolean;
  template: MachineConfig | undefined;
  config97: MachineConfig | undefined;
  config98: MachineConfig | undefined;
  configs99: { config: MachineConfig; owner: KubeletConfig | undefined }[];
  /** The KubeletConfigs that select pool `worker`. */
  kubeletConfigs: KubeletConfig[];
  customPools: { pool: Pool; config97: MachineConfig | undefined; winner: KubeletConfig | undefined }[];
  /** The pools whose nodes take their kubelet.conf from `worker`. */
  affected: { pool: Pool; nodes: string[] }[];
  controlPlane: ControlPlanePart[];
  /** For `worker` and each custom pool, by name. Empty until 97-worker-generated-kubelet has the profile. */
  onNodes: Map<string, FrequenciesOnNodes>;
}

export interface Snapshot {
  subject: Subject;
  nodeConfig: NodeConfig;
  workers?: Workers;
}

export async function keys({ reader }: Scope): Promise<string[]> {
  const nodeConfigs = await reader.list(NodeConfigs, { ifUncollected: 'none' });
  if (nodeConfigs.length > 0) return nodeConfigs.map(nameOf);
  // If a dump has a KubeletConfig's MachineConfig, the rule applies, even if nodes.config/cluster was not collected.
  const configs = await reader.tracesInFiles(MachineConfigNames);
  return configs.some((config) => NAMES_OF_99S.includes(nameOf(config))) ? [CLUSTER] : [];
}

export async function observe(name: string, { reader }: Scope): Promise<Snapshot | undefined> {
  const nodeConfig = await reader.get(NodeConfigs, name);
  if (!nodeConfig) return undefined;
  const snapshot = { subject: { resource: NodeConfigs, object: nodeConfig }, nodeConfig };
  if (name !== CLUSTER) return snapshot;

  const pools = await reader.list(Pools);
  const pool = pools.find((candidate) => nameOf(candidate) === 'worker');
  if (!pool && pools.length > 0) reader.confirmAbsent(Pools, 'worker');
  return {
    ...snapshot,
    workers: pool && (await observeWorkers(reader, pool, pools, nodeConfig)),
  };
}

async function observeWorkers(reader: Reader, pool: Pool, pools: Pool[], nodeConfig: NodeConfig): Promise<Workers> {
  const isStepping = TARGET_PROFILE in nodeConfig.metadata.annotations;
  const [template, config97, config98, found99s, everyKubeletConfig, custom97s, controlPlane] = await Promise.all([
    reader.getReferenced(MachineConfigs, TEMPLATE),
    getInput(reader, pool, generatedName(97), true),
    getInput(reader, pool, generatedName(98), false),
    Promise.all(NAMES_OF_99S.map((name) => getInput(reader, pool, name, false))),
    reader.list(KubeletConfigs, { ifUncollected: 'none' }),
    Promise.all(
      pools.filter(isCustom).map(async (custom) => ({
        pool: custom,
        config97: await getInput(reader, custom, generatedName(97, nameOf(custom)), false),
      })),
    ),
    Promise.all(OPERANDS.map((operand) => observeOperand(reader, operand, isStepping))),
  ]);
  const configs99 = found99s
    .filter((config) => config !== undefined)
    .map((config) => ({ config, owner: ownerOf(config, everyKubeletConfig, reader) }));
  const kubeletConfigs = everyKubeletConfig.filter((config) => selectsPool(config, pool));
  const lacks99 = kubeletConfigs.some(
    (config) => acceptanceOf(config) === 'accepted' && !configs99.some(({ owner }) => owner === config),
  );
  if (lacks99 && pool.spec.configuration.source.length === 0)
    reader.confirmAbsent(MachineConfigs, `${generatedName(99)}*`);

  // The MachineConfig of a KubeletConfig whose last edit failed stays in force.
  const inForceOn = (custom: Pool): KubeletConfig | undefined =>
    winnerOn(custom, everyKubeletConfig) ??
    everyKubeletConfig.find((config) => selectsPool(config, custom) && suffixOf(config) !== undefined);
  const customPools = custom97s.map((custom) => ({ ...custom, winner: inForceOn(custom.pool) }));
  const inheriting = customPools
    .filter((custom) => inheritsFromWorker(custom.pool) && !custom.config97 && !custom.winner)
    .map((custom) => custom.pool);
  // While 97-worker-generated-kubelet lacks the profile, the nodes and the rendered configs are not needed.
  const isWaiting = !template || (!!config97 && !hasFrequency(config97, frequencyAskedBy(nodeConfig, template)));
  const judged = isWaiting ? [] : [pool, ...customPools.map((custom) => custom.pool)];
  const [affected, onNodes] = await Promise.all([
    Promise.all(
      [pool, ...inheriting].map(async (each) => ({
        pool: each,
        nodes: isWaiting ? [] : (await reader.nodesOf(each)).nodes.map(nameOf),
      })),
    ),
    Promise.all(judged.map(async (each) => [nameOf(each), await readFrequenciesOnNodes(reader, each)] as const)),
  ]);
  return {
    pool,
    isProfileWanted: isStepping || nodeConfig.spec.workerLatencyProfile !== '',
    template,
    config97,
    config98,
    configs99,
    kubeletConfigs,
    customPools,
    affected,
    controlPlane,
    onNodes: new Map(onNodes),
  };
}

/** Reads a MachineConfig. If a dump lacks it, the pool's list of sources shows whether it exists in the cluster. */
function getInput(reader: Reader, pool: Pool, name: string, isUsual: boolean): Promise<MachineConfig | undefined> {
  const inputs = pool.spec.configuration.source;
  const shouldExist = inputs.length > 0 ? inputs.some((input) => input.name === name) : isUsual;
  return shouldExist
    ? reader.getReferenced(MachineConfigs, name)
    : reader.get(MachineConfigs, name, { ifUncollected: 'none' });
}

function ownerOf(config: MachineConfig, candidates: KubeletConfig[], reader: Reader): KubeletConfig | undefined {
  const reference = config.metadata.ownerReferences.find(({ kind }) => kind === KubeletConfigs.kind);
  const owner = reference && candidates.find((candidate) => isOwner(reference, candidate));
  if (reference && !owner) reader.confirmAbsent(KubeletConfigs, reference.name);
  return owner;
}

async function observeOperand(reader: Reader, operand: Operand, isStepping: boolean): Promise<ControlPlanePart> {
  const operator = await orUnknown(() =>
    reader.get(operand.kind, CLUSTER, { ifUncollected: 'none-if-written-by-hand' }),
  );
  if (operator instanceof Unknown) return { operand, operator: undefined, gap: operator.gap, revisions: [] };
  const inUse = isStepping ? distinct(operator?.status.nodeStatuses.map((node) => node.currentRevision) ?? []) : [];
  const where = { namespace: operand.namespace, ifUncollected: 'none' } as const;
  const revisions = await Promise.all(inUse.map((revision) => reader.get(ConfigMaps, `config-${revision}`, where)));
  return { operand, operator, revisions: revisions.filter((revision) => revision !== undefined) };
}
