import { CLUSTER, MCO } from '../../shared/openshift/core.ts';
import { NodeConfigs, type Operand, type Profile } from '../../shared/openshift/latency.ts';
import type { Manifest } from '../client.ts';
import { mcoAnnotations } from './core.ts';
import { kubeletConf, MCO_V1, machineConfig } from './machine-config.ts';

export function nodeConfig(workerLatencyProfile?: string, annotations: Record<string, string> = {}): Manifest {
  const { apiVersion, kind } = NodeConfigs;
  return { apiVersion, kind, metadata: { name: CLUSTER, annotations }, spec: { workerLatencyProfile } };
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

export function operandSettings(operand: Operand, profile: Profile): object {
  return { [operand.section]: Object.fromEntries(operand.flags.map((flag) => [flag, [profile[operand.value]]])) };
}

export function operandOperator({ kind: { apiVersion, kind } }: Operand, fields: object): Manifest {
  return { apiVersion, kind, metadata: { name: CLUSTER }, ...fields };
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
