import type { Client } from '../client.ts';
import { MCO } from '../objects/core.ts';
import { daemonPod, NODE_POOL_LABEL, RUNNING } from '../objects/hosted.ts';
import { listNodes } from './reading.ts';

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
