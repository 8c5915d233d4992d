import { dump } from 'js-yaml';
import { hasStatus } from '../../shared/errors.ts';
import { NUMA_NAMESPACE } from '../../shared/openshift/numa.ts';
import { Client } from '../client.ts';
import { exporterConfigMap } from '../objects/numa.ts';
import type { Sandbox } from '../sandbox.ts';

const ACCOUNT = 'numaresources-controller-manager';

/** A client with the name of one of the cluster's own controllers, and the right to do anything. */
export async function controllerClient(sandbox: Sandbox, namespace: string, name: string): Promise<Client> {
  await sandbox.admin.apply(
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } },
    {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRoleBinding',
      metadata: { name: `stand-in-${namespace}-${name}` },
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'ServiceAccount', name, namespace }],
    },
  );
  return new Client(await sandbox.kubeconfigOf(name, namespace), name);
}

/** A stand-in for the NUMA operator's ConfigMap loop, under its account name. Like it, it never looks at a pause. */
export class NumaOperatorStandIn {
  layout: 'flat' | 'nested' = 'nested';
  private readonly client: Client;
  private readonly namespace: string;

  private constructor(client: Client, namespace: string) {
    this.client = client;
    this.namespace = namespace;
  }

  static async start(sandbox: Sandbox, namespace = NUMA_NAMESPACE.usual): Promise<NumaOperatorStandIn> {
    return new NumaOperatorStandIn(await controllerClient(sandbox, namespace, ACCOUNT), namespace);
  }

  /** Writes a KubeletConfig's values for a pool. False if the hold policy refused it. */
  async export(pool: string, topology: object): Promise<boolean> {
    const content = dump(this.layout === 'flat' ? { podExcludes: null, ...topology } : { kubelet: topology });
    try {
      await this.client.apply(exporterConfigMap(pool, content, { namespace: this.namespace }));
      return true;
    } catch (error) {
      if (hasStatus(error, 403) && String(error).includes('poolwarden-rte-hold')) return false;
      throw error;
    }
  }
}
