import * as z from 'zod';
import { compact, isTree, type Tree } from '../../data.ts';
import { metadataWithManagers, type Resource } from '../../openshift/meta.ts';
import { APPLIED_IN_SNAPSHOT } from '../../openshift/snapshot.ts';
import { lastAppliedOf } from '../manifest.ts';
import { concealAnnotations, concealSpec, concealStatus } from './objects.ts';
import type { Tokens } from './tokens.ts';
import { mapFields } from './trees.ts';

export const wholeObject = z.object({
  metadata: metadataWithManagers,
  spec: z.unknown().optional(),
  status: z.unknown().optional(),
});
export type WholeObject = z.output<typeof wholeObject>;

/** Only the labels of these kinds are ever selected by. */
export const LABELLED = ['MachineConfig', 'MachineConfigPool', 'Node', 'Pod', 'MachineOSBuild'];

/** One of a cluster's objects, as a snapshot has it. */
export function snapshotItem(
  { apiVersion, kind }: Resource,
  { metadata, spec, status }: WholeObject,
  tokens: Tokens,
): Tree {
  const {
    name,
    namespace,
    uid,
    generation,
    creationTimestamp,
    deletionTimestamp,
    labels,
    ownerReferences,
    finalizers,
    managedFields,
  } = metadata;
  const applied = kind === 'MachineConfig' ? undefined : appliedPartOf(kind, { metadata }, tokens);
  const kept = {
    ...mapFields(
      { name, namespace, uid, generation, creationTimestamp, deletionTimestamp },
      (_, value) => value || undefined,
    ),
    labels: LABELLED.includes(kind) ? labels : undefined,
    annotations: {
      ...concealAnnotations(kind, metadata.annotations, tokens),
      ...(applied && { [APPLIED_IN_SNAPSHOT]: applied }),
    },
    ownerReferences: ownerReferences.map((owner) => ({ kind: owner.kind, name: owner.name, uid: owner.uid })),
    finalizers: finalizers.filter((each) => each.startsWith('99-')),
    managedFields: kind === 'MachineConfigPool' ? managedFields.map(withNamesOnly) : undefined,
  };
  return {
    apiVersion,
    kind,
    metadata: mapFields(kept, (_, value) => (compact(value) === undefined ? undefined : value)),
    spec: concealSpec(kind, kind === 'Pod' && isTree(spec) ? { nodeName: spec.nodeName } : spec, tokens),
    status: isTree(status) ? concealStatus(status) : undefined,
  };
}

function withNamesOnly({ manager, time, fieldsV1 }: WholeObject['metadata']['managedFields'][number]): Tree {
  const names = (fields: Tree | undefined): Tree => mapFields(fields ?? {}, () => ({}));
  return {
    manager,
    time,
    fieldsV1: {
      'f:spec': names(fieldsV1['f:spec']),
      'f:metadata': { 'f:annotations': names(fieldsV1['f:metadata']['f:annotations']) },
    },
  };
}

/** What `oc apply` was last given decides which fields it removes. For that, the names of the labels are enough. */
function appliedPartOf(kind: string, { metadata }: Pick<WholeObject, 'metadata'>, tokens: Tokens): string | undefined {
  const applied = lastAppliedOf({ metadata });
  if (!applied) return undefined;
  const names = (given: Tree | null | undefined): Tree => mapFields(given ?? {}, () => '');
  const spec = concealSpec(kind, applied.spec, tokens);
  return JSON.stringify({
    metadata: { labels: names(applied.metadata?.labels), annotations: names(applied.metadata?.annotations) },
    spec,
  });
}
