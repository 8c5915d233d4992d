import { type Verdict, withDeadline } from '../../engine/verdict.ts';
import type { ConfigMap } from '../../openshift/core.ts';
import { type KubeletConfig, KubeletConfigs } from '../../openshift/kubelet-configs.ts';
import { isOwner, type KubeObject, nameOf } from '../../openshift/meta.ts';
import { verdict } from './reasons.ts';

export type Owner = ConfigMap['metadata']['ownerReferences'][number];

/** After a foreground deletion, a KubeletConfig stays only until the garbage collector has removed what it owns. */
export function awaitsCollector({ metadata }: KubeletConfig): boolean {
  return !!metadata.deletionTimestamp && metadata.finalizers.includes('foregroundDeletion');
}

/**
 * The ConfigMap's owners that no longer exist. The garbage collector will delete the ConfigMap because of them. If the
 * admission policy has refused it during a pause, its next attempt can be up to 1,000 seconds away.
 */
export function deadOwnersOf(configMap: ConfigMap | undefined, living: KubeletConfig[]): Owner[] {
  const owners = configMap?.metadata.ownerReferences ?? [];
  return owners.filter(
    (owner) => owner.kind === KubeletConfigs.kind && !living.some((config) => isOwner(owner, config)),
  );
}

export function waitForDeletion(kind: string, object: KubeObject): Verdict {
  const { uid, finalizers, deletionTimestamp } = object.metadata;
  const problem = `${kind} ${nameOf(object)} is being deleted.`;
  const cure = `This has lasted for more than 15 minutes. Find out why these finalizers have not been removed from it: ${finalizers.join(', ')}`;
  return withDeadline(verdict('OwnerGone', problem), {
    about: `deletion of ${uid}`,
    since: deletionTimestamp,
    overdue: verdict('DeletionStuck', `${problem} ${cure}`),
  });
}
