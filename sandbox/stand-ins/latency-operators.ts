import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Client } from '../client.ts';
import type { ClusterView, Manifest } from '../manifest.ts';
import {
  condition,
  kubeletConf,
  MCO,
  MCO_V1,
  machineConfig,
  mcoAnnotations,
  poolStatus,
} from '../objects/machine-config.ts';
import { frequencyIn, kubeletSettingsIn, listKubeletConfigs, listPools, type Pool, selects } from './reading.ts';

export const PROFILES = [
  { name: 'Default', frequency: '10s', gracePeriod: '40s', toleration: '300' },
  { name: 'MediumUpdateAverageReaction', frequency: '20s', gracePeriod: '2m0s', toleration: '60' },
  { name: 'LowUpdateSlowReaction', frequency: '1m0s', gracePeriod: '5m0s', toleration: '60' },
] as const;
type Profile = (typeof PROFILES)[number];

/** The two parts of the control plane that a profile reaches. */
export const OPERANDS = [
  { kind: 'KubeControllerManager', namespace: 'openshift-kube-controller-manager' },
  { kind: 'KubeAPIServer', namespace: 'openshift-kube-apiserver' },
] as const;
type Operand = (typeof OPERANDS)[number];

export function nodeConfig(workerLatencyProfile?: string, annotations: Record<string, string> = {}): Manifest {
  return {
    apiVersion: 'config.openshift.io/v1',
    kind: 'Node',
    metadata: { name: 'cluster', annotations },
    spec: { workerLatencyProfile },
  };
}

/** A kubelet MachineConfig of pool worker, as the Machine Config Operator generates it. */
export function generatedConfig(name: string, values: object, owner?: { name: string; uid?: string }): Manifest {
  return machineConfig(
    name,
    [kubeletConf(values)],
    {},
    {
      labels: { [`${MCO}/role`]: 'worker' },
      annotations: mcoAnnotations({ 'generated-by-controller-version': 'stand-in' }),
      ownerReferences: owner && [
        {
          apiVersion: MCO_V1,
          kind: 'KubeletConfig',
          name: owner.name,
          uid: owner.uid,
          controller: true,
          blockOwnerDeletion: true,
        },
      ],
    },
  );
}

export function operandSettings({ kind }: Operand, { gracePeriod, toleration }: Profile): object {
  if (kind === 'KubeControllerManager') return { extendedArguments: { 'node-monitor-grace-period': [gracePeriod] } };
  return {
    apiServerArguments: {
      'default-not-ready-toleration-seconds': [toleration],
      'default-unreachable-toleration-seconds': [toleration],
    },
  };
}

export function operandOperator({ kind }: Operand, fields: object = {}): Manifest {
  return { apiVersion: 'operator.openshift.io/v1', kind, metadata: { name: 'cluster' }, ...fields };
}

export function revision(operand: Operand, number: number, profile: Profile): Manifest {
  const data = { 'config.yaml': JSON.stringify(operandSettings(operand, profile)) };
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: `config-${number}`, namespace: operand.namespace },
    data,
  };
}

// Stand-ins for the Machine Config Operator and the two control-plane operators. A move is one thing that an operator
// does, and a test chooses when. A move returns objects to create, or to merge into those that exist.
// "The 97", "the 98" and "a 99" are the MachineConfigs 97-, 98- and 99-worker-generated-kubelet. There is one 99 for
// each KubeletConfig.
type Move = (cluster: ClusterView) => Promise<Manifest[]>;

const WORKER = { apiVersion: MCO_V1, kind: 'MachineConfigPool', metadata: { name: 'worker' } };
const SUFFIX = `${MCO}/mc-name-suffix`;
const NAME_OF_97 = '97-worker-generated-kubelet';
const NAME_OF_98 = '98-worker-generated-kubelet';
const nameOf99 = (suffix: number): string => `99-worker-generated-kubelet${suffix > 0 ? `-${suffix}` : ''}`;

const profileSpec = z.object({ workerLatencyProfile: z.string().optional() }).optional();
const operator = z.object({
  spec: z.object({ observedConfig: z.unknown() }),
  status: z.object({
    latestAvailableRevision: z.number().default(0),
    nodeStatuses: z.array(z.object({ currentRevision: z.number().default(0) })),
  }),
});

async function wantedProfile(cluster: ClusterView): Promise<Profile> {
  const name = profileSpec.parse((await cluster.get(nodeConfig()))?.spec)?.workerLatencyProfile;
  return PROFILES.find((profile) => profile.name === name) ?? PROFILES[0];
}

async function workerPool(cluster: ClusterView): Promise<Pool | undefined> {
  return (await listPools(cluster)).find(({ metadata }) => metadata.name === 'worker');
}

/** With the real operator's bug: a profile change leaves the 99s as they are. */
const generate97: Move = async (cluster) => {
  const { frequency } = await wantedProfile(cluster);
  if ((await frequencyIn(cluster, NAME_OF_97)) === frequency) return [];
  return [
    generatedConfig('01-worker-kubelet', { nodeStatusUpdateFrequency: '10s' }),
    generatedConfig(NAME_OF_97, { nodeStatusUpdateFrequency: frequency }),
  ];
};

/** The 98 follows the 97, some seconds later. */
const generate98: Move = async (cluster) => {
  const frequency = await frequencyIn(cluster, NAME_OF_97);
  const isRight = (await frequencyIn(cluster, NAME_OF_98)) === frequency;
  return isRight ? [] : [generatedConfig(NAME_OF_98, { nodeStatusUpdateFrequency: frequency })];
};

/** A new KubeletConfig gets the highest suffix so far plus one, and a whole kubelet.conf of its own. */
const generate99: Move = async (cluster) => {
  const [worker, every] = await Promise.all([workerPool(cluster), listKubeletConfigs(cluster)]);
  const configs = every.filter(({ spec }) => worker && selects(spec.machineConfigPoolSelector, worker));
  const fresh = configs.find(({ metadata }) => !(SUFFIX in metadata.annotations));
  if (!fresh) return [];
  const suffix = Math.max(...configs.map(({ metadata }) => Number(metadata.annotations[SUFFIX] ?? -1))) + 1;
  const settings = { nodeStatusUpdateFrequency: (await wantedProfile(cluster)).frequency, ...fresh.spec.kubeletConfig };
  const { name, generation } = fresh.metadata;
  return [
    generatedConfig(nameOf99(suffix), settings, fresh.metadata),
    {
      apiVersion: MCO_V1,
      kind: 'KubeletConfig',
      metadata: { name, annotations: { [SUFFIX]: suffix > 0 ? String(suffix) : '' } },
      status: { observedGeneration: generation, conditions: [condition('Success', true)] },
    },
  ];
};

/** The configs merge in the order of their names, and the last kubelet.conf replaces the earlier ones completely. */
const render: Move = async (cluster) => {
  const names = [NAME_OF_97, NAME_OF_98, ...Array.from({ length: 10 }, (_, suffix) => nameOf99(suffix))];
  const inputs = await Promise.all(names.map((name) => kubeletSettingsIn(cluster, name)));
  const settings = inputs.findLast(Boolean) ?? {};
  const name = `rendered-worker-${createHash('sha256').update(JSON.stringify(settings)).digest('hex').slice(0, 8)}`;
  if ((await workerPool(cluster))?.spec.configuration.name === name) return [];
  return [machineConfig(name, [kubeletConf(settings)]), { ...WORKER, spec: { configuration: { name } } }];
};

const rebootWorkers: Move = async (cluster) => {
  const pool = await workerPool(cluster);
  if (!pool || pool.spec.paused) return [];
  const { metadata, spec, status } = pool;
  const isDone =
    status.configuration.name === spec.configuration.name && status.observedGeneration === metadata.generation;
  return isDone
    ? []
    : [{ ...WORKER, status: poolStatus(spec.configuration.name, status.machineCount, true, metadata.generation) }];
};

function eachOperand(
  move: (operand: Operand, state: z.output<typeof operator> | undefined, cluster: ClusterView) => Promise<Manifest[]>,
): Move {
  return async (cluster) => {
    const changes = OPERANDS.map(async (operand) =>
      move(operand, operator.optional().parse(await cluster.get(operandOperator(operand))), cluster),
    );
    return (await Promise.all(changes)).flat();
  };
}

/** The conditions say "complete" throughout, as the real ones do just after an edit. */
const observeProfile = eachOperand(async (operand, state, cluster) => {
  const observedConfig = operandSettings(operand, await wantedProfile(cluster));
  if (isDeepStrictEqual(state?.spec.observedConfig, observedConfig)) return [];
  const status = {
    conditions: [condition('WorkerLatencyProfileComplete', true)],
    nodeStatuses: [{ nodeName: 'master-0' }],
  };
  return [operandOperator(operand, { spec: { observedConfig }, ...(!state && { status }) })];
});

const makeRevision = eachOperand(async (operand, state, cluster) => {
  const profile = PROFILES.find((candidate) =>
    isDeepStrictEqual(state?.spec.observedConfig, operandSettings(operand, candidate)),
  );
  if (!state || !profile) return [];
  const latest = state.status.latestAvailableRevision;
  const wanted = revision(operand, latest, profile);
  if (isDeepStrictEqual((await cluster.get(wanted))?.data, wanted.data)) return [];
  return [
    revision(operand, latest + 1, profile),
    operandOperator(operand, { status: { latestAvailableRevision: latest + 1 } }),
  ];
});

const rollControlPlane = eachOperand(async (operand, state) => {
  const latest = state?.status.latestAvailableRevision;
  if (state?.status.nodeStatuses[0]?.currentRevision === latest) return [];
  return [operandOperator(operand, { status: { nodeStatuses: [{ nodeName: 'master-0', currentRevision: latest }] } })];
});

export const moves = {
  generate97,
  generate98,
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
    for (let changes = await move(client); changes.length > 0; changes = await move(client)) {
      for (const change of changes) await client.merge(change);
    }
  }
}
