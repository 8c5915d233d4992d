import { dump } from 'js-yaml';
import type { Manifest } from '../manifest.ts';
import { condition, MCO, mcoAnnotations } from './core.ts';

export const MCO_V1 = `${MCO}/v1`;
export const KUBELET_CONF = '/etc/kubernetes/kubelet.conf';

/** A pool whose nodes all run `from`. */
export function pool(name: string, from: string, { to = from, paused = false, nodes = 2 } = {}): Manifest {
  const roles = [...new Set(name === 'master' ? [name] : ['worker', name])];
  return {
    apiVersion: MCO_V1,
    kind: 'MachineConfigPool',
    metadata: { name, labels: { [`pools.operator.${MCO}/${name}`]: '' } },
    spec: {
      paused,
      configuration: { name: to },
      nodeSelector: { matchLabels: { [`node-role.kubernetes.io/${name}`]: '' } },
      machineConfigSelector: { matchExpressions: [{ key: `${MCO}/role`, operator: 'In', values: roles }] },
    },
    status: poolStatus(from, nodes, from === to),
  };
}

export function poolStatus(from: string, nodes: number, isUpdated: boolean, observedGeneration = 1): object {
  const done = isUpdated ? nodes : 0;
  return {
    observedGeneration,
    configuration: { name: from },
    machineCount: nodes,
    updatedMachineCount: done,
    readyMachineCount: done,
    conditions: [condition('Updated', isUpdated), condition('Degraded', false)],
  };
}

export function poolNode(
  name: string,
  roles: string[],
  currentConfig: string,
  more: Record<string, string> = {},
): Manifest {
  const labels = Object.fromEntries(roles.map((role) => [`node-role.kubernetes.io/${role}`, '']));
  const annotations = mcoAnnotations({ currentConfig, desiredConfig: currentConfig, state: 'Done', ...more });
  return { apiVersion: 'v1', kind: 'Node', metadata: { name, labels, annotations } };
}

export function file(path: string, content: string): object {
  const source = `data:text/plain;charset=utf-8;base64,${Buffer.from(content).toString('base64')}`;
  return { path, mode: 420, overwrite: true, contents: { compression: '', source } };
}

export function kubeletConf(values: object): object {
  const settings = {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    nodeStatusReportFrequency: '5m0s',
    ...values,
  };
  return file(KUBELET_CONF, dump(settings, { sortKeys: true }));
}

export function machineConfig(name: string, files: object[], spec: object = {}, metadata: object = {}): Manifest {
  const config = { ignition: { version: '3.5.0' }, storage: { files } };
  return { apiVersion: MCO_V1, kind: 'MachineConfig', metadata: { name, ...metadata }, spec: { config, ...spec } };
}

export function kubeletConfig(name: string, poolName: string, payload?: object): Manifest {
  const machineConfigPoolSelector = { matchLabels: { [`pools.operator.${MCO}/${poolName}`]: '' } };
  return {
    apiVersion: MCO_V1,
    kind: 'KubeletConfig',
    metadata: { name },
    spec: { machineConfigPoolSelector, kubeletConfig: payload },
  };
}

/** A node that a person cordoned at that time, with the taint that Kubernetes then gives it. */
export function cordoned(node: Manifest, timeAdded = '2026-01-05T09:00:00Z'): Manifest {
  const taints = [{ key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule', timeAdded }];
  return { ...node, spec: { unschedulable: true, taints } };
}
