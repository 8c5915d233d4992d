import type { Manifest } from '../manifest.ts';
import { mcoAnnotations } from './core.ts';

export const NODE_POOL_LABEL = 'hypershift.openshift.io/nodePool';

export const UPGRADING = { currentConfig: '1a2b3c4d', desiredConfig: '5e6f7a8b', state: 'Working' };
export const UPGRADED = { currentConfig: '5e6f7a8b', desiredConfig: '5e6f7a8b', state: 'Done' };

export function hostedNode(name: string, state: Record<string, string>, pool = 'blue'): Manifest {
  const metadata = { name, labels: { [NODE_POOL_LABEL]: pool }, annotations: mcoAnnotations(state) };
  return { apiVersion: 'v1', kind: 'Node', metadata };
}

const MADE_BY_HYPERSHIFT = { 'hypershift.openshift.io/managed': 'true' };

export function upgradeNamespace(pool = 'blue'): Manifest {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name: `${pool}-upgrade`, labels: MADE_BY_HYPERSHIFT } };
}

export const RUNNING = { phase: 'Running', startTime: '2026-01-05T09:00:00Z' };
export const EVICTED = {
  ...RUNNING,
  phase: 'Failed',
  reason: 'Evicted',
  message: 'The node was low on resource: memory.',
  containerStatuses: [
    {
      name: 'daemon',
      image: 'daemon',
      imageID: '',
      ready: false,
      restartCount: 0,
      state: { terminated: { exitCode: 137, message: 'killed' } },
    },
  ],
};

export function daemonPod(node: string, status?: object, pool = 'blue'): Manifest {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name: `machine-config-daemon-${node}`,
      namespace: `${pool}-upgrade`,
      labels: MADE_BY_HYPERSHIFT,
    },
    spec: {
      nodeName: node,
      nodeSelector: { 'kubernetes.io/hostname': node.slice(0, 63) },
      containers: [{ name: 'daemon', image: 'daemon' }],
    },
    status,
  };
}
