import { isDeepStrictEqual } from 'node:util';
import { ALLOW_ROLLOUT, IGNORE, STOPPED, TARGET_PROFILE } from '../annotations.ts';
import { settingMeantBy } from '../gates/window/settings.ts';
import { MCO } from '../openshift/core.ts';
import { isSameSpec } from '../rollouts/render/render.ts';
import { hasIgnition, sourceConfig } from '../rollouts/render/source-config.ts';
import { knownKindOf } from './known-kinds.ts';
import { isSameValue, lastAppliedOf, type Manifest, parseAs, specOf } from './manifest.ts';

/** On the kinds that Poolwarden models, only these annotations and those of a window can change what the nodes run, or when. */
const DECIDING = [
  `${MCO}/generated-by-controller-version`,
  `${MCO}/rebuild`,
  ALLOW_ROLLOUT,
  TARGET_PROFILE,
  IGNORE,
  STOPPED,
];

/**
 * On the other kinds, these annotations may change what the nodes run. One holds a PerformanceProfile's kubelet
 * settings.
 */
export const MAY_DECIDE = /^kubeletconfig\.experimental$|openshift\.io\//;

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
export function hasSameEffect(before: Manifest, after: Manifest): boolean {
  const isModelled = knownKindOf(after)?.treatment === 'modelled';
  const was = before.metadata.annotations;
  const is = after.metadata.annotations;
  const decides = (name: string): boolean =>
    isModelled ? DECIDING.includes(name) || !!settingMeantBy(name) : MAY_DECIDE.test(name);
  return (
    Object.keys({ ...was, ...is }).every((name) => !decides(name) || was[name] === is[name]) &&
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
