import { isDeepStrictEqual } from 'node:util';
import { ALLOW_ROLLOUT, TARGET_PROFILE } from '../../annotations.ts';
import { MCO } from '../../openshift/core.ts';
import { isSameSpec } from '../render/calibrate.ts';
import { hasIgnition, sourceConfig } from '../render/source-config.ts';
import { isSameValue, lastAppliedOf, type Manifest, parseAs, specOf } from './manifest.ts';

/** The annotations that decide something for the nodes. */
const DECIDING = [`${MCO}/generated-by-controller-version`, `${MCO}/rebuild`, ALLOW_ROLLOUT, TARGET_PROFILE];

/** The object as the cluster would hold it. `inBase` is its manifest before the change. */
export function onceApplied(proposed: Manifest, before: Manifest | undefined, inBase: Manifest | undefined): Manifest {
  if (!before) return proposed;
  const lastApplied = lastAppliedOf(before);
  // Others set labels and annotations too, so only those that an earlier manifest gave are removed.
  const merged = (field: 'labels' | 'annotations'): Record<string, string> => {
    const ours = { ...lastApplied?.metadata?.[field], ...inBase?.metadata[field] };
    const kept = Object.entries(before.metadata[field]).filter(([key]) => !Object.hasOwn(ours, key));
    return { ...Object.fromEntries(kept), ...proposed.metadata[field] };
  };
  const labels = proposed.kind === 'MachineConfig' ? proposed.metadata.labels : merged('labels');
  const metadata = { ...before.metadata, labels, annotations: merged('annotations') };
  if (proposed.kind !== 'MachineConfigPool') return { ...proposed, metadata };

  const { configuration, paused } = specOf(before);
  const wasPauseOurs = 'paused' in { ...lastApplied?.spec, ...specOf(inBase) };
  const spec = { paused: !wasPauseOurs && paused, ...specOf(proposed), configuration };
  return { ...proposed, metadata, content: { spec } };
}

export function isUnchanged(before: Manifest, after: Manifest): boolean {
  return (
    isDeepStrictEqual(before.metadata.labels, after.metadata.labels) &&
    DECIDING.every((name) => before.metadata.annotations[name] === after.metadata.annotations[name]) &&
    hasSameContent(before, after)
  );
}

function hasSameContent(before: Manifest, after: Manifest): boolean {
  if (isDeepStrictEqual(before.content, after.content)) return true;
  if (after.kind === 'MachineConfig') {
    const [was, is] = [parseAs(sourceConfig, before), parseAs(sourceConfig, after)];
    return hasIgnition(was) === hasIgnition(is) && isSameSpec(was.spec, is.spec);
  }
  if (after.kind !== 'MachineConfigPool') return isSameValue(before.content, after.content);
  const withPause = (pool: Manifest): unknown => ({ ...specOf(pool), paused: !!specOf(pool).paused });
  return isSameValue(withPause(before), withPause(after));
}
