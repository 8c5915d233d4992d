import { dump } from 'js-yaml';
import * as z from 'zod';
import type { Client } from '../client.ts';
import type { ClusterView, Manifest } from '../manifest.ts';
import { condition, MCO, MCO_V1 } from '../objects/machine-config.ts';
import { controllerClient, type Sandbox } from '../sandbox.ts';
import { listKubeletConfigs, listPools, selector, selects } from './reading.ts';

const NUMA_NAMESPACE = 'openshift-numaresources';
const NAME = 'numaresourcesoperator';

export const SINGLE_NODE = { topologyManagerPolicy: 'single-numa-node', topologyManagerScope: 'container' };
export const RESTRICTED = { topologyManagerPolicy: 'restricted', topologyManagerScope: 'pod' };

type NumaRelease = '4.15' | '4.17' | '4.22';

export function numaOperator(spec: object = {}, status?: object): Manifest {
  return {
    apiVersion: 'nodetopology.openshift.io/v1',
    kind: 'NUMAResourcesOperator',
    metadata: { name: NAME },
    spec,
    status,
  };
}

/** The status of an Available operator of that release, with `config` merged into its defaults. */
export function numaStatus(release: NumaRelease, pools: string[], config: object = {}, generation = 1): object {
  const defaults =
    release === '4.15'
      ? { podsFingerprinting: 'Enabled' }
      : { podsFingerprinting: 'EnabledExclusiveResources', infoRefreshPause: 'Disabled' };
  const merged = { ...defaults, infoRefreshMode: 'Periodic', infoRefreshPeriod: '10s', ...config };
  const daemonSetOf = (pool: string): object => ({ namespace: NUMA_NAMESPACE, name: `${NAME}-${pool}` });
  // Up to 4.17 no condition has a generation.
  const observed = release === '4.22' ? { observedGeneration: generation } : {};
  const conditions = [
    condition('Available', true, observed),
    condition('Upgradeable', true, observed),
    condition('Progressing', false),
    condition('Degraded', false),
  ];
  const status = {
    conditions,
    machineconfigpools: pools.map((name) => ({ name, config: merged })),
    daemonsets: pools.map(daemonSetOf),
    relatedObjects: [
      { group: '', resource: 'namespaces', name: NUMA_NAMESPACE },
      { group: MCO, resource: 'kubeletconfigs', name: '' },
      { group: MCO, resource: 'machineconfigs', name: '' },
      { group: 'topology.node.k8s.io', resource: 'noderesourcetopologies', name: '' },
      ...pools.map((pool) => ({ group: 'apps', resource: 'daemonsets', ...daemonSetOf(pool) })),
    ],
  };
  if (release !== '4.22') return status;
  const nodeGroups = pools.map((selector) => ({ selector, config: merged, daemonsets: daemonSetOf(selector) }));
  return { ...status, nodeGroups, conditions: [...conditions, condition('MachineConfigPoolPaused', false, observed)] };
}

export function exporterConfigMap(pool: string, content = '', metadata: object = {}): Manifest {
  const labels = {
    'numaresourcesoperator.nodetopology.openshift.io/name': NAME,
    'nodegroup.nodetopology.openshift.io/machineconfigpool': pool,
  };
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: `${NAME}-${pool}`, namespace: NUMA_NAMESPACE, labels, ...metadata },
    data: { 'config.yaml': content },
  };
}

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
