import type { Manifest } from '../manifest.ts';

// Pods as a kubelet reports them.

export const APPS = 'apps';

/** Whose pod it is, such as `['DaemonSet', 'network']`. */
export type Workload = [kind: 'DaemonSet' | 'Deployment' | 'Job' | 'installer', name: string];

/** How a pod is doing. Times are in milliseconds. */
export interface PodState {
  /** `ready`, `unready`, `Succeeded`, `Failed`, `rejected`, or the reason for which its container waits. */
  is: string;
  /** When it last became ready, or stopped being so. */
  since: number;
  restarts?: number;
  restartedAt?: number;
  /** Whether the last restart followed a crash, and not a reboot. */
  hasCrashed?: boolean;
}

export function stamp(ms: number): string {
  return new Date(ms).toISOString().replace(/\.\d+/, '');
}

const TEMPLATE = '7c9d5b6f4';

export function podOf([kind, name]: Workload, suffix: string, nodeName: string, state: PodState): Manifest {
  const owner = {
    DaemonSet: { apiVersion: 'apps/v1', kind, name },
    Deployment: { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: `${name}-${TEMPLATE}` },
    Job: { apiVersion: 'batch/v1', kind, name },
    installer: { apiVersion: 'v1', kind: 'ConfigMap', name: 'revision-status-7' },
  }[kind];
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name: `${name}-${suffix}`,
      namespace: APPS,
      labels: { app: name, ...(kind === 'Deployment' && { 'pod-template-hash': TEMPLATE }) },
      ownerReferences: [{ ...owner, uid: owner.name }],
    },
    spec: { nodeName, containers: [{ name: 'main', image: IMAGE }] },
    status: statusOf(state),
  };
}

const IMAGE = 'registry.example.com/app';

function statusOf({ is, since, restarts = 0, restartedAt = since, hasCrashed }: PodState): object {
  const at = stamp(since);
  if (is === 'rejected') {
    const message = 'Pod was rejected: Allocate failed due to no healthy devices present';
    return { phase: 'Failed', reason: 'UnexpectedAdmissionError', message, startTime: at };
  }
  const hasEnded = is === 'Succeeded' || is === 'Failed';
  const runs = is === 'ready' || is === 'unready';
  const ended = { terminated: { exitCode: is === 'Failed' ? 1 : 0, finishedAt: at } };
  const state = runs ? { running: { startedAt: at } } : { waiting: { reason: is } };
  // The first restart is that of a reboot, after which the kubelet finds no trace of the container.
  const end = restarts === 1 ? { reason: 'ContainerStatusUnknown', exitCode: 137 } : { reason: 'Error', exitCode: 1 };
  const startedAt = stamp(restartedAt - (hasCrashed ? 30_000 : 86_400_000));
  const lastState = restarts > 0 ? { terminated: { ...end, startedAt, finishedAt: stamp(restartedAt) } } : {};
  const conditions = Object.entries({
    PodReadyToStartContainers: !hasEnded && is !== 'ContainerCreating',
    Ready: is === 'ready',
  }).map(([type, status]) => ({ type, status: status ? 'True' : 'False', lastTransitionTime: at }));
  const container = { name: 'main', image: IMAGE, imageID: '', ready: is === 'ready', restartCount: restarts };
  return {
    phase: hasEnded ? is : runs || restarts > 0 ? 'Running' : 'Pending',
    conditions,
    containerStatuses: [{ ...container, state: hasEnded ? ended : state, lastState }],
  };
}
