import { Client } from '../client.ts';
import type { Sandbox } from '../sandbox.ts';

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
