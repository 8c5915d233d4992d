import type { ObjectSource } from '../../shared/cluster/object-source.ts';
import { digest } from '../../shared/data.ts';
import { CLUSTER, ConfigMaps } from '../../shared/openshift/core.ts';
import { KubeletConfigs, suffixOf } from '../../shared/openshift/kubelet-configs.ts';
import {
  DEFAULT_PROFILE,
  holdsProfile,
  NodeConfigs,
  OPERANDS,
  type Operand,
  PROFILES,
  type Profile,
  profileNamed,
} from '../../shared/openshift/latency.ts';
import { MachineConfigs, requireKubeletConf } from '../../shared/openshift/machine-configs.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import { generatedName, NAMES_OF_99S, TEMPLATE } from '../../shared/rules/latency-profile/observe.ts';
import type { Client, Manifest } from '../client.ts';
import { condition, mcoAnnotations } from '../objects/core.ts';
import { generatedConfig, operandOperator, operandSettings, revision } from '../objects/latency.ts';
import { kubeletConf, MCO_V1, machineConfig, poolStatus } from '../objects/machine-config.ts';

// Stand-ins for the Machine Config Operator and the two control-plane operators. Each move is one thing that they do
// at a moment of their own choosing. It returns objects to create, or to merge into those that exist.
export type Move = (reader: ObjectSource) => Promise<Manifest[]>;

const WORKER = { apiVersion: MCO_V1, kind: Pools.kind, metadata: { name: 'worker' } };

async function wantedProfile(reader: ObjectSource): Promise<Profile> {
  return profileNamed((await reader.get(NodeConfigs, CLUSTER))?.spec.workerLatencyProfile ?? '') ?? DEFAULT_PROFILE;
}

export async function frequencyIn(reader: ObjectSource, name: string): Promise<string | undefined> {
  const config = await reader.get(MachineConfigs, name);
  return config && requireKubeletConf(config).values.nodeStatusUpdateFrequency;
}

/** With the real operator's bug: a profile change leaves the 99s as they are. */
const generateBase: Move = async (reader) => {
  const { frequency } = await wantedProfile(reader);
  if ((await frequencyIn(reader, generatedName(97))) === frequency) return [];
  const bases = [generatedName(97), generatedName(98)].map((name) =>
    generatedConfig(name, { nodeStatusUpdateFrequency: frequency }),
  );
  return [generatedConfig(TEMPLATE, { nodeStatusUpdateFrequency: DEFAULT_PROFILE.frequency }), ...bases];
};

const generate99: Move = async (reader) => {
  const configs = await reader.list(KubeletConfigs);
  const fresh = configs.find((config) => suffixOf(config) === undefined);
  const suffix = Math.max(-1, ...configs.map((config) => suffixOf(config) ?? -1)) + 1;
  if (!fresh) return [];
  const { name, generation } = fresh.metadata;
  const frequency = fresh.spec.kubeletConfig?.nodeStatusUpdateFrequency || (await wantedProfile(reader)).frequency;
  return [
    generatedConfig(
      NAMES_OF_99S[suffix] ?? '',
      { nodeStatusUpdateFrequency: frequency, maxPods: 300 + suffix },
      fresh.metadata,
    ),
    {
      apiVersion: MCO_V1,
      kind: KubeletConfigs.kind,
      metadata: { name, annotations: mcoAnnotations({ 'mc-name-suffix': suffix > 0 ? String(suffix) : '' }) },
      status: { observedGeneration: generation, conditions: [condition('Success', true)] },
    },
  ];
};

const render: Move = async (reader) => {
  const inputs = await Promise.all(
    [generatedName(98), ...NAMES_OF_99S].map((name) => reader.get(MachineConfigs, name)),
  );
  const winner = inputs.findLast((config) => config !== undefined);
  const values = winner ? requireKubeletConf(winner).values : {};
  const name = `rendered-worker-${digest(values).slice(0, 8)}`;
  if ((await reader.get(Pools, 'worker'))?.spec.configuration.name === name) return [];
  return [machineConfig(name, [kubeletConf(values)]), { ...WORKER, spec: { configuration: { name } } }];
};

const rebootWorkers: Move = async (reader) => {
  const pool = await reader.get(Pools, 'worker');
  if (!pool || pool.spec.paused) return [];
  const { metadata, spec, status } = pool;
  if (status.configuration.name === spec.configuration.name && status.observedGeneration === metadata.generation)
    return [];
  return [{ ...WORKER, status: poolStatus(spec.configuration.name, status.machineCount, true, metadata.generation) }];
};

function eachOperand(move: (reader: ObjectSource, operand: Operand) => Promise<Manifest[]>): Move {
  return async (reader) => (await Promise.all(OPERANDS.map((operand) => move(reader, operand)))).flat();
}

/** The conditions say "complete" throughout, as the real ones do just after an edit. */
const observeProfile = eachOperand(async (reader, operand) => {
  const [operator, profile] = await Promise.all([reader.get(operand.kind, CLUSTER), wantedProfile(reader)]);
  if (operator && holdsProfile(operand, operator.spec.observedConfig, profile)) return [];
  const status = {
    conditions: [condition('WorkerLatencyProfileComplete', true)],
    nodeStatuses: [{ nodeName: 'master-0' }],
  };
  return [
    operandOperator(operand, {
      spec: { observedConfig: operandSettings(operand, profile) },
      ...(!operator && { status }),
    }),
  ];
});

const makeRevision = eachOperand(async (reader, operand) => {
  const operator = await reader.get(operand.kind, CLUSTER);
  const profile =
    operator && PROFILES.find((candidate) => holdsProfile(operand, operator.spec.observedConfig, candidate));
  if (!operator || !profile) return [];
  const latest = operator.status.latestAvailableRevision;
  const existing = await reader.get(ConfigMaps, `config-${latest}`, operand.namespace);
  if (existing?.data['config.yaml'] === JSON.stringify(operandSettings(operand, profile))) return [];
  return [
    revision(operand, latest + 1, profile),
    operandOperator(operand, { status: { latestAvailableRevision: latest + 1 } }),
  ];
});

const rollControlPlane = eachOperand(async (reader, operand) => {
  const status = (await reader.get(operand.kind, CLUSTER))?.status;
  if (!status || status.nodeStatuses[0]?.currentRevision === status.latestAvailableRevision) return [];
  return [
    operandOperator(operand, {
      status: { nodeStatuses: [{ nodeName: 'master-0', currentRevision: status.latestAvailableRevision }] },
    }),
  ];
});

export const moves = {
  generateBase,
  generate99,
  render,
  rebootWorkers,
  observeProfile,
  makeRevision,
  rollControlPlane,
};

/** Makes each move in turn, until it has nothing left to do. */
export async function play(client: Client, ...played: Move[]): Promise<void> {
  for (const move of played) {
    for (let changes = await move(client.reader); changes.length > 0; changes = await move(client.reader)) {
      for (const change of changes) await client.merge(change);
    }
  }
}
