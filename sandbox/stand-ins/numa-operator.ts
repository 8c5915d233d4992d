import { dump } from 'js-yaml';
import * as z from 'zod';
import type { Client } from '../client.ts';
import type { ClusterView, Manifest } from '../manifest.ts';
import { MCO_V1 } from '../objects/machine-config.ts';
import { exporterConfigMap, NUMA_NAMESPACE, type NumaRelease, numaOperator } from '../objects/numa.ts';
import type { Sandbox } from '../sandbox.ts';
import { controllerClient } from './controller-client.ts';
import { listKubeletConfigs, listPools, selector, selects } from './reading.ts';

const resource = z.object({
  spec: z.object({
    nodeGroups: z.array(z.object({ poolName: z.string().optional(), machineConfigPoolSelector: selector.optional() })),
    podExcludes: z.array(z.object({ namespace: z.string(), name: z.string() })).default([]),
  }),
});
type Excludes = z.output<typeof resource>['spec']['podExcludes'];

function configYaml(release: NumaRelease, settings: Record<string, unknown>, excludes: Excludes): string {
  const kubelet = Object.fromEntries(
    Object.entries(settings).filter(([key]) => /^topologyManager(Policy|Scope)$/.test(key)),
  );
  const hasExcludes = excludes.length > 0;
  const podExcludes = hasExcludes ? Object.fromEntries(excludes.map(({ namespace, name }) => [namespace, name])) : null;
  const podExclude = excludes.map(({ namespace, name }) => ({ namePattern: name, namespacePattern: namespace }));
  const config = release === '4.22' ? { kubelet, ...(hasExcludes && { podExclude }) } : { podExcludes, ...kubelet };
  return dump(config, { sortKeys: true, seqNoIndent: true });
}

/**
 * The ConfigMaps that the NUMA operator wants: one for each KubeletConfig with a payload, for the first pool that it
 * selects, in the order of the node groups. It never looks at a pause.
 */
async function configMapsOfOperator(cluster: ClusterView, release: NumaRelease): Promise<Manifest[]> {
  const { nodeGroups, podExcludes } = resource.parse(await cluster.get(numaOperator())).spec;
  const everyPool = await listPools(cluster);
  const pools = nodeGroups.flatMap(({ poolName, machineConfigPoolSelector }) =>
    everyPool.filter((pool) => pool.metadata.name === poolName || selects(machineConfigPoolSelector, pool)),
  );
  return (await listKubeletConfigs(cluster)).flatMap(({ metadata: { name, uid }, spec }) => {
    const pool = pools.find((candidate) => selects(spec.machineConfigPoolSelector, candidate));
    if (!pool || !spec.kubeletConfig) return [];
    const owner = { apiVersion: MCO_V1, kind: 'KubeletConfig', name, uid, controller: true, blockOwnerDeletion: true };
    const content = configYaml(release, spec.kubeletConfig, podExcludes);
    return [exporterConfigMap(pool.metadata.name, content, { ownerReferences: [owner] })];
  });
}

/** A stand-in for the NUMA operator's ConfigMap loop, under its account name. */
export class NumaOperatorStandIn {
  release: NumaRelease = '4.22';
  private readonly client: Client;
  private readonly namespace: string;

  private constructor(client: Client, namespace: string) {
    this.client = client;
    this.namespace = namespace;
  }

  static async start(sandbox: Sandbox, namespace = NUMA_NAMESPACE): Promise<NumaOperatorStandIn> {
    const client = await controllerClient(sandbox, namespace, 'numaresources-controller-manager');
    return new NumaOperatorStandIn(client, namespace);
  }

  /** One pass. Returns the ConfigMaps that an admission policy refused. */
  async reconcile(): Promise<string[]> {
    const refused: string[] = [];
    for (const configMap of await configMapsOfOperator(this.client, this.release)) {
      const metadata = { ...configMap.metadata, namespace: this.namespace };
      await this.client.merge({ ...configMap, metadata }).catch((error: unknown) => {
        if (!String(error).includes('ValidatingAdmissionPolicy')) throw error;
        refused.push(metadata.name);
      });
    }
    return refused;
  }
}
