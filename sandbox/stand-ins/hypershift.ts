import type { Client } from '../client.ts';
import type { Manifest } from '../manifest.ts';
import { MCO, mcoAnnotations } from '../objects/machine-config.ts';
import { listNodes } from './reading.ts';

const NODE_POOL_LABEL = 'hypershift.openshift.io/nodePool';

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

/**
 * A stand-in for HyperShift's upgrader up to 4.21. It acts only when a node changes, and it treats any pod that exists
 * as alive.
 */
export class UpgraderStandIn {
  private readonly client: Client;
  private readonly seen = new Map<string, string | undefined>();

  constructor(client: Client) {
    this.client = client;
  }

  /** One pass. Returns the nodes for which it started a pod. */
  async reconcile(): Promise<string[]> {
    const started: string[] = [];
    for (const { metadata } of await listNodes(this.client)) {
      const { name, labels, annotations, resourceVersion } = metadata;
      const pool = labels[NODE_POOL_LABEL];
      if (!pool || this.seen.get(name) === resourceVersion) continue;
      this.seen.set(name, resourceVersion);

      const differ = (one: string, other: string): boolean =>
        (annotations[`${MCO}/${one}`] ?? '') !== (annotations[`${MCO}/${other}`] ?? '');
      const needsPod = differ('currentConfig', 'desiredConfig') || differ('desiredDrain', 'lastAppliedDrain');
      const pod = daemonPod(name, RUNNING, pool);
      const hasPod = (await this.client.get(pod)) !== undefined;
      if (hasPod && !needsPod) await this.client.remove(pod);
      if (hasPod || !needsPod) continue;
      await this.client.apply(pod);
      started.push(name);
    }
    return started;
  }
}
