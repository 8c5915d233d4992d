import { parseJson } from '../data.ts';
import { isTree, type Tree } from '../json-tree.ts';
import { LAST_APPLIED } from '../openshift/meta.ts';

/**
 * One object from two copies whose versions cannot be compared. A manifest changes a dumped object as `oc apply`
 * would. Otherwise each section of the later copy, such as `spec`, replaces that of the earlier.
 */
export function overlay(earlier: Tree, later: Tree): Tree {
  if (evidenceOfCluster(later) >= evidenceOfCluster(earlier)) return { ...earlier, ...later };

  const annotation = fieldsOf(fieldsOf(earlier.metadata).annotations)[LAST_APPLIED];
  const lastApplied = typeof annotation === 'string' ? fieldsOf(parseJson(annotation)) : {};
  const applied = applyFields(earlier, ownedByAuthor(later), ownedByAuthor(lastApplied));
  // The operator writes a pool's target, and would put it back if a manifest had an old one.
  const { configuration } = fieldsOf(earlier.spec);
  if (earlier.kind === 'MachineConfigPool' && configuration)
    applied.spec = { ...fieldsOf(applied.spec), configuration };
  return applied;
}

/** 0 for a manifest, 1 for a dump that was stripped of its identity, and 2 for a whole dump. */
function evidenceOfCluster({ metadata, status }: Tree): number {
  const { uid, resourceVersion } = fieldsOf(metadata);
  if (uid || resourceVersion) return 2;
  return Object.keys(fieldsOf(status)).length > 0 ? 1 : 0;
}

/** The API server ignores the status and most of the metadata in a manifest. */
function ownedByAuthor({ status: _, metadata, ...sections }: Tree): Tree {
  const { labels, annotations } = fieldsOf(metadata);
  return { ...sections, metadata: { labels: fieldsOf(labels), annotations: fieldsOf(annotations) } };
}

/** Maps are merged and lists are replaced. A field is removed if it is null, or if only the last manifest had it. */
function applyFields(live: Tree, manifest: Tree, lastApplied: Tree): Tree {
  const merged = new Map(Object.entries(live));
  for (const name of Object.keys(lastApplied)) if (!Object.hasOwn(manifest, name)) merged.delete(name);
  for (const [name, value] of Object.entries(manifest)) {
    if (value === null) merged.delete(name);
    else if (!isTree(value)) merged.set(name, value);
    else merged.set(name, applyFields(fieldsOf(merged.get(name)), value, fieldsOf(lastApplied[name])));
  }
  return Object.fromEntries(merged);
}

function fieldsOf(value: unknown): Tree {
  return isTree(value) ? value : {};
}
