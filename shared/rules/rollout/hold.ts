import { HOLD, HOLD_OPT_IN } from '../../annotations.ts';
import { isSwitchedOn } from '../../engine/switches.ts';
import type { Verdict } from '../../engine/verdict.ts';
import { type MachineConfig, openShiftReleaseOf } from '../../openshift/machine-configs.ts';
import { isControlPlane, lacksManagers, type Pool } from '../../openshift/pools.ts';
import { reusesImages } from '../../rollouts/forecast.ts';
import { isHeldByUs, type Marker, markerOf } from '../../rollouts/hold-marker.ts';
import { changedImageFields } from '../../rollouts/image-fields.ts';
import { releaseCommand, stranded, whyHoldIsUnproven } from './marker.ts';
import type { Snapshot } from './observe.ts';
import { verdict } from './reasons.ts';

/** What to do about the pause. A field that is left out stays as it is. */
export interface HoldChange {
  paused?: boolean;
  marker?: Marker | null;
  why?: Verdict;
  blocked?: Verdict;
}

export function planHold(snapshot: Snapshot): HoldChange {
  const { pool, image, target, change, missingConfig } = snapshot;
  const { annotations, deletionTimestamp } = pool.metadata;
  const marker = markerOf(pool);
  const targetName = pool.spec.configuration.name;
  const unproven = whyHoldIsUnproven(pool);
  if (unproven) return { blocked: unproven };
  const isEligible = isSwitchedOn(pool, HOLD_OPT_IN) && !!image && !whyHoldDoesNothing(snapshot) && !deletionTimestamp;
  const wanted =
    isEligible && target && awaitsRealBuild(snapshot)
      ? { target: targetName, release: openShiftReleaseOf(target) }
      : undefined;

  if (isHeldByUs(pool)) {
    const blocked = whyNotLift(pool, target);
    if (blocked) return { blocked };
    if (wanted)
      return wanted.target === marker?.target
        ? {}
        : { marker: wanted, why: verdict('PoolHeld', `The pool stays paused, now for ${targetName}.`) };
    if (isEligible && (image.missingBuild || (image.waitingFor && missingConfig))) return {};
    const cause = !isEligible
      ? 'The hold no longer applies'
      : image.waitingFor
        ? 'No new image is awaited'
        : 'The image is ready';
    return { paused: false, marker: null, why: verdict('HoldReleased', `${cause}, so our pause is lifted.`) };
  }
  // Marked, but not held by us: somebody unpaused it. Recording that keeps a later pause of theirs from passing for ours.
  if (marker?.target === targetName && isEligible && (change || missingConfig)) {
    const why = verdict('HoldYielded', `Somebody else has changed the pause, so we leave it alone for ${targetName}.`);
    return marker.yielded ? {} : { marker: { ...marker, yielded: true }, why };
  }
  if (wanted && !pool.spec.paused)
    return { paused: true, marker: wanted, why: verdict('PoolHeld', 'The pool is paused until its image is ready.') };
  return HOLD in annotations
    ? { marker: null, why: verdict('HoldYielded', 'Our old marker goes; the pause is not ours to change.') }
    : {};
}

/** For a pool that asks for the hold, and can never have it. */
export function whyHoldDoesNothing({ pool }: Snapshot): string | undefined {
  if (!isSwitchedOn(pool, HOLD_OPT_IN)) return undefined;
  const start = `The annotation ${HOLD_OPT_IN} does nothing on this pool`;
  if (isControlPlane(pool))
    return `${start}: pausing a pool of the control plane makes the Machine Config Operator fail its sync. Remove it.`;
  if (!lacksManagers(pool)) return undefined;
  return `${start}: it has no managedFields, so our pause could not be told from yours. One server-side apply of the pool adds them.`;
}

function awaitsRealBuild({ image, change }: Snapshot): boolean {
  const pending = change?.pending;
  if (!image?.waitingFor || !pending) return false;
  return (
    image.isBeingBuilt || reusesImages(pending.to) === false || changedImageFields(pending.from, pending.to).length > 0
  );
}

/** A pause on top of ours leaves no trace, and an upgrade is when people make one. */
export function whyNotLift(pool: Pool, target: MachineConfig | undefined): Verdict | undefined {
  const marker = markerOf(pool);
  if (!marker) return stranded(pool, `its marker ${HOLD} cannot be read`);
  if (marker.target === pool.spec.configuration.name && !target) return undefined;
  if (!target) return stranded(pool, 'its target config does not exist, so its release is unknown');
  if (openShiftReleaseOf(target) === marker.release) return undefined;
  // With the marker merely gone, we would pause again if the image is still awaited.
  const release = releaseCommand(pool, {
    target: pool.spec.configuration.name,
    release: openShiftReleaseOf(target),
    yielded: true,
  });
  const problem = `We paused this pool at release ${marker.release}, and its target is now of ${openShiftReleaseOf(target)}. Somebody may be counting on the pause, so it stays.`;
  return verdict(
    'ReleaseChanged',
    `${problem} To keep it as yours, remove the annotation ${HOLD}. To release it: ${release}`,
  );
}
