import * as z from 'zod';
import { conditions, count, type Kind, listOf, metadata, metadataWithManagers, section, text } from './meta.ts';
import { parseDuration } from './quantities.ts';

/** From fastest to slowest. Only a move between neighbours is allowed. The spellings are the stored ones. */
export const PROFILES = [
  { name: 'Default', frequency: '10s', gracePeriod: '40s', toleration: '300' },
  { name: 'MediumUpdateAverageReaction', frequency: '20s', gracePeriod: '2m0s', toleration: '60' },
  { name: 'LowUpdateSlowReaction', frequency: '1m0s', gracePeriod: '5m0s', toleration: '60' },
] as const;
export type Profile = (typeof PROFILES)[number];
export const [DEFAULT_PROFILE] = PROFILES;

/** An empty name means `Default`. */
export function profileNamed(name: string): Profile | undefined {
  return PROFILES.find((profile) => profile.name === (name || DEFAULT_PROFILE.name));
}

/** How many moves between neighbours lead from one profile to the other. */
export function stepsBetween(one: Profile, other: Profile): number {
  return Math.abs(PROFILES.indexOf(one) - PROFILES.indexOf(other));
}

/** Nanoseconds between a kubelet's reports. Unset or zero means its built-in 10 s. */
export function intervalOf(frequency: string): bigint {
  return parseDuration(frequency) || 10_000_000_000n;
}

const nodeConfig = z.object({ metadata: metadataWithManagers, spec: section({ workerLatencyProfile: text }) });
export type NodeConfig = z.output<typeof nodeConfig>;
export const NodeConfigs: Kind<NodeConfig> = {
  apiVersion: 'config.openshift.io/v1',
  kind: 'Node',
  plural: 'nodes',
  schema: nodeConfig,
};

const flags = z.record(z.string(), z.unknown()).nullish();
export const operandConfig = section({ extendedArguments: flags, apiServerArguments: flags });
type OperandConfig = z.output<typeof operandConfig>;

const staticPodOperator = z.object({
  metadata,
  spec: section({ observedConfig: operandConfig }),
  status: section({
    conditions,
    latestAvailableRevision: count,
    nodeStatuses: listOf(z.object({ currentRevision: count })),
  }),
});
export type StaticPodOperator = z.output<typeof staticPodOperator>;

/** A part of the control plane that a profile reaches. */
export interface Operand {
  kind: Kind<StaticPodOperator>;
  /** The namespace of its ConfigMaps `config-<revision>`. */
  namespace: string;
  section: keyof OperandConfig;
  flags: string[];
  value: 'gracePeriod' | 'toleration';
}

const operatorKind = { apiVersion: 'operator.openshift.io/v1', schema: staticPodOperator };

export const CONTROLLER_MANAGER: Operand = {
  kind: { ...operatorKind, kind: 'KubeControllerManager', plural: 'kubecontrollermanagers' },
  namespace: 'openshift-kube-controller-manager',
  section: 'extendedArguments',
  flags: ['node-monitor-grace-period'],
  value: 'gracePeriod',
};
export const OPERANDS: Operand[] = [
  CONTROLLER_MANAGER,
  {
    kind: { ...operatorKind, kind: 'KubeAPIServer', plural: 'kubeapiservers' },
    namespace: 'openshift-kube-apiserver',
    section: 'apiServerArguments',
    flags: ['default-not-ready-toleration-seconds', 'default-unreachable-toleration-seconds'],
    value: 'toleration',
  },
];

/** Whether the operand's flags have the profile's value. An absent flag counts as the value of `Default`. */
export function holdsProfile(operand: Operand, config: OperandConfig, profile: Profile): boolean {
  return operand.flags.every(
    (flag) => String(config[operand.section]?.[flag] ?? DEFAULT_PROFILE[operand.value]) === profile[operand.value],
  );
}
