import { ruleKinds } from '../../functions/index.ts';
import { allowMissing } from '../../sandbox/client.ts';
import { pathOf } from '../../shared/cluster/api.ts';
import { Events } from '../../shared/engine/announcer.ts';

/** Deletes all that a test can have made, except namespaces: the sandbox has no controller that would finish that. */
export async function emptyCluster(admin) {
  const kinds = [...ruleKinds.filter(({ kind }) => kind !== 'Namespace'), Events];
  const versions = kinds.flatMap((kind) =>
    kind.olderApiVersion ? [kind, { ...kind, apiVersion: kind.olderApiVersion }] : [kind],
  );
  await Promise.all(
    versions.map(async (resource) => {
      const list = await admin.api.call('GET', pathOf(resource)).catch(allowMissing);
      for (const { metadata } of list?.items.filter((item) => item.metadata.namespace !== 'kube-system') ?? []) {
        const object = { apiVersion: resource.apiVersion, kind: resource.kind, metadata };
        if (metadata.finalizers) await admin.patch(object, { metadata: { finalizers: null } });
        await admin.remove(object);
      }
    }),
  );
}
