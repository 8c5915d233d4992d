import { isDeepStrictEqual } from 'node:util';
import { isTree, type Tree } from '../../data.ts';
import type { Manifest } from '../manifest.ts';

/** The object once an ACM policy with `musthave` has been enforced on it. Any other object stays as it is. */
export function whenEnforced(wanted: Manifest, present: Manifest | undefined): Manifest {
  if (!present) return wanted;
  const labels = { ...present.metadata.labels, ...wanted.metadata.labels };
  const annotations = { ...present.metadata.annotations, ...wanted.metadata.annotations };
  return {
    ...wanted,
    ...(wanted.isMetadataMerged && { metadata: { ...wanted.metadata, labels, annotations } }),
    ...(wanted.isMerged && { content: mergeTrees(present.content, wanted.content) }),
  };
}

function mergeTrees(present: Tree, wanted: Tree): Tree {
  const entries = Object.entries(wanted).map(([key, value]) => [
    key,
    merge(Object.hasOwn(present, key) ? present[key] : undefined, value),
  ]);
  return { ...present, ...Object.fromEntries(entries) };
}

/** Keys that the policy omits stay. Old items of a list that match none of the policy's come after those. */
function merge(present: unknown, wanted: unknown): unknown {
  if (isTree(present) && isTree(wanted)) return mergeTrees(present, wanted);
  if (!Array.isArray(present) || !Array.isArray(wanted)) return wanted;
  // Items match by equality or by name. A file has no name, so a changed one is listed twice.
  const matches = (old: unknown, item: unknown): boolean =>
    isDeepStrictEqual(old, merge(old, item)) ||
    (isTree(old) && isTree(item) && 'name' in item && old.name === item.name);
  // Each old item satisfies only one wanted item, so an item that the policy repeats is added again.
  const unmatched = [...present];
  const pairs = wanted.map((item) => {
    const index = unmatched.findIndex((old) => matches(old, item));
    const [old] = index < 0 ? [] : unmatched.splice(index, 1);
    return { old, merged: merge(old, item) };
  });
  const isCompliant = pairs.every(({ old, merged }) => isDeepStrictEqual(old, merged));
  return isCompliant ? present : [...pairs.map(({ merged }) => merged), ...unmatched];
}
