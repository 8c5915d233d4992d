import { NODE_POOL_LABEL, Nodes, Pods } from '../../shared/openshift/core.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { isInFlight, POD_PREFIX } from '../../shared/rules/upgrade-pod/observe.ts';
import type { Client } from '../client.ts';
import { daemonPod, RUNNING } from '../objects/hosted.ts';

/** A stand-in for HyperShift's upgrader up to 4.21: only a node's change wakes it, and any pod passes for alive. */
export class UpgraderStandIn {
  private readonly client: Client;
  private readonly seen = new Map<string, string>();

  constructor(client: Client) {
    this.client = client;
  }

  /** One pass. Returns the nodes for which it started a pod. */
  async reconcile(): Promise<string[]> {
    const started: string[] = [];
    for (const node of await this.client.reader.list(Nodes)) {
      const { name, labels, resourceVersion } = node.metadata;
      const pool = labels[NODE_POOL_LABEL];
      if (!pool || this.seen.get(name) === resourceVersion) continue;
      this.seen.set(name, resourceVersion);
      const pod = await this.client.reader.get(Pods, POD_PREFIX + name, `${pool}-upgrade`);
      if (pod && !isInFlight(node)) await this.client.remove(daemonPod(name, undefined, pool));
      if (pod || !isInFlight(node)) continue;
      await this.client.apply(daemonPod(name, RUNNING, pool));
      started.push(nameOf(node));
    }
    return started;
  }
}
