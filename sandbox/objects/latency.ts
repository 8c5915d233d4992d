import type { Manifest } from '../manifest.ts';
import { MCO, mcoAnnotations } from './core.ts';
import { kubeletConf, MCO_V1, machineConfig } from './machine-config.ts';

export const PROFILES = [
  { name: 'Default', frequency: '10s', gracePeriod: '40s', toleration: '300' },
  { name: 'MediumUpdateAverageReaction', frequency: '20s', gracePeriod: '2m0s', toleration: '60' },
  { name: 'LowUpdateSlowReaction', frequency: '1m0s', gracePeriod: '5m0s', toleration: '60' },
] as const;
export type Profile = (typeof PROFILES)[number];

/** The two parts of the control plane that a profile reaches. */
export const OPERANDS = [
  { kind: 'KubeControllerManager', namespace: 'openshift-kube-controller-manager' },
  { kind: 'KubeAPIServer', namespace: 'openshift-kube-apiserver' },
] as const;
export type Operand = (typeof OPERANDS)[number];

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
