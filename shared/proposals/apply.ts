import { isDeepStrictEqual } from 'node:util';
import { ALLOW_ROLLOUT, IGNORE, TARGET_PROFILE } from '../annotations.ts';
import { isTree, type Tree } from '../data.ts';
import { isGateSetting } from '../gates/canary/settings.ts';
import { MCO } from '../openshift/core.ts';
import { kindId } from '../openshift/meta.ts';
import { isSameSpec } from '../rollouts/render/render.ts';
import { hasIgnition, sourceConfig } from '../rollouts/render/source-config.ts';
import { hasListedFields } from './kinds/fields.ts';
import { knownKindOf } from './known-kinds.ts';
import { changedKeys, isSameValue, lastAppliedOf, type Manifest, parseAs, specOf } from './manifest.ts';

/** On the kinds that Poolwarden models, only these annotations and those of a window can change what the nodes run, or when. */
const DECIDING = [`${MCO}/generated-by-controller-version`, `${MCO}/rebuild`, ALLOW_ROLLOUT, TARGET_PROFILE, IGNORE];

/**
 * On the other kinds, these annotations may change what the nodes run. One holds a PerformanceProfile's kubelet
 * settings.
 */
export const MAY_DECIDE = /^kubeletconfig\.experimental$|openshift\.io\//;

/** An annotation of Argo CD can make it replace the object, which drops the fields that Git never had. */
export const MAY_DECIDE_SETTINGS = /(openshift|argoproj)\.io\//;

/** The object as the cluster would hold it. `inBase` is its manifest before the change. */
export function onceApplied(proposed: Manifest, before: Manifest | undefined, inBase: Manifest | undefined): Manifest {
  if (!before) return proposed;
  const lastApplied = lastAppliedOf(before);
  // Others set labels and annotations too, so only those that an earlier manifest gave are removed.
  const merged = (field: 'labels' | 'annotations'): Record<string, string> => {
    if (proposed.isMetadataMerged === false) return proposed.metadata[field];
    const declared = { ...lastApplied?.metadata?.[field], ...inBase?.metadata[field] };
    const kept = Object.entries(before.metadata[field]).filter(([key]) => !Object.hasOwn(declared, key));
    return { ...Object.fromEntries(kept), ...proposed.metadata[field] };
  };
  const labels = proposed.kind === 'MachineConfig' ? proposed.metadata.labels : merged('labels');
  const metadata = { ...before.metadata, labels, annotations: merged('annotations') };
  if (proposed.kind !== 'MachineConfigPool') return { ...proposed, metadata };

  const { configuration, paused } = specOf(before);
  const wasPauseDeclared = 'paused' in { ...lastApplied?.spec, ...specOf(inBase) };
  const spec = { paused: !wasPauseDeclared && paused, ...specOf(proposed), configuration };
  return { ...proposed, metadata, content: { spec } };
}

export function isUnchanged(before: Manifest, after: Manifest): boolean {
  return isDeepStrictEqual(before.metadata.labels, after.metadata.labels) && hasSameEffect(before, after);
}

/** Like `isUnchanged`, but it ignores the labels. */
function hasSameEffect(before: Manifest, after: Manifest): boolean {
  const treatment = knownKindOf(after)?.treatment;
  const isModelled = treatment === 'modelled';
  const pattern = treatment === 'unknown' && hasListedFields(kindId(after)) ? MAY_DECIDE_SETTINGS : MAY_DECIDE;
  const decides = (name: string): boolean =>
    isModelled ? DECIDING.includes(name) || isGateSetting(name) : pattern.test(name);
  return (
    !changedKeys(before.metadata.annotations, after.metadata.annotations).some(decides) &&
    (isDeepStrictEqual(before.content, after.content) || (isModelled && meansTheSame(before, after)))
  );
}

/** Compares two objects while ignoring the defaults that the cluster adds when it stores one. */
function meansTheSame(before: Manifest, after: Manifest): boolean {
  if (after.kind === 'MachineConfig') {
    const was = parseAs(sourceConfig, before);
    const is = parseAs(sourceConfig, after);
    return hasIgnition(was) === hasIgnition(is) && isSameSpec(was.spec, is.spec);
  }
  if (after.kind !== 'MachineConfigPool') return isSameValue(before.content, after.content);
  const withPause = (pool: Manifest): unknown => ({ ...specOf(pool), paused: !!specOf(pool).paused });
  return isSameValue(withPause(before), withPause(after));
}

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
