import { HOLD, HOLD_OPT_IN } from '../../annotations.ts';
import { isSwitchedOn } from '../../engine/switches.ts';
import type { Verdict } from '../../engine/verdict.ts';
import { type MachineConfig, openShiftReleaseOf } from '../../openshift/machine-configs.ts';
import { isControlPlane, lacksManagers, type Pool } from '../../openshift/pools.ts';
import { reusesImages } from '../../rollouts/forecast.ts';
import { isHeldByUs, type Marker, markerOf } from '../../rollouts/hold-marker.ts';
import { changedImageFields } from '../../rollouts/image-fields.ts';
import type { Snapshot } from './observe.ts';
import { verdict } from './reasons.ts';
import { releaseCommand, stranded, whyHoldIsUnproven } from './stranded.ts';

/**
 * What to do about the hold, which is the pause that Poolwarden puts on a pool until its new image is ready. `marker`
 * is the value of the hold annotation, and null removes it. A field that is left out stays as it is.
 */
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
    const blocked = whyNotUnpause(pool, target);
    if (blocked) return { blocked };
    if (wanted)
      return wanted.target === marker?.target
        ? {}
        : {
            marker: wanted,
            why: verdict(
              'PoolHeld',
              `The pool has a new target, MachineConfig ${targetName}. Poolwarden keeps the pool paused until the image for that target is ready.`,
            ),
          };
    if (isEligible && (image.missingBuild || (image.waitingFor && missingConfig))) return {};
    const cause = !isEligible
      ? `The pool no longer asks to wait for its image (annotation ${HOLD_OPT_IN}), or no longer qualifies for that wait`
      : image.waitingFor
        ? 'The pool no longer needs a new image'
        : "The pool's image is ready";
    return {
      paused: false,
      marker: null,
      why: verdict('HoldReleased', `${cause}. Poolwarden had paused the pool, and now unpauses it.`),
    };
  }
  // The pool has the hold annotation, but someone else has changed the pause. The annotation records this, so that a
  // later pause of theirs is not mistaken for Poolwarden's.
  if (marker?.target === targetName && isEligible && (change || missingConfig)) {
    const why = verdict(
      'HoldYielded',
      `Someone else has unpaused or paused this pool since Poolwarden paused it. Poolwarden will not pause or unpause the pool while its target is MachineConfig ${targetName}.`,
    );
    return marker.yielded ? {} : { marker: { ...marker, yielded: true }, why };
  }
  if (wanted && !pool.spec.paused)
    return {
      paused: true,
      marker: wanted,
      why: verdict('PoolHeld', 'Poolwarden pauses the pool until its new image is ready.'),
    };
  return HOLD in annotations
    ? {
        marker: null,
        why: verdict(
          'HoldYielded',
          `Poolwarden no longer controls this pool's pause. It removes its old annotation ${HOLD} and leaves the pool ${pool.spec.paused ? 'paused' : 'unpaused'}.`,
        ),
      }
    : {};
}

/** Explains why a pool that asks for the hold can never have it. Undefined for every other pool. */
export function whyHoldDoesNothing({ pool }: Snapshot): string | undefined {
  if (!isSwitchedOn(pool, HOLD_OPT_IN)) return undefined;
  const start = `The annotation ${HOLD_OPT_IN} does nothing on this pool`;
  if (isControlPlane(pool))
    return `${start}. Poolwarden never pauses a pool of the control plane, because that makes the Machine Config Operator fail its sync. Remove the annotation.`;
  if (!lacksManagers(pool)) return undefined;
  return `${start}. The pool has no metadata.managedFields, and without them Poolwarden cannot tell its own pause from yours. To add them, apply the pool once with server-side apply.`;
}

function awaitsRealBuild({ image, change }: Snapshot): boolean {
  const pending = change?.pending;
  if (!image?.waitingFor || !pending) return false;
  return (
    image.isBeingBuilt || reusesImages(pending.to) === false || changedImageFields(pending.from, pending.to).length > 0
  );
}

/**
 * Explains why Poolwarden must not end its own pause. If someone pauses a pool that is already paused, nothing records
 * it. People often pause pools for an upgrade, so the pool stays paused once the release of its target has changed.
 */
export function whyNotUnpause(pool: Pool, target: MachineConfig | undefined): Verdict | undefined {
  const marker = markerOf(pool);
  if (!marker) return stranded(pool, `the value of the annotation ${HOLD} cannot be read`);
  if (marker.target === pool.spec.configuration.name && !target) return undefined;
  if (!target)
    return stranded(
      pool,
      `the pool's target, MachineConfig ${pool.spec.configuration.name}, does not exist. Without the target, Poolwarden cannot tell whether an upgrade has begun`,
    );
  if (openShiftReleaseOf(target) === marker.release) return undefined;
  // The command sets `yielded`. If it only removed the annotation, Poolwarden would pause the pool again while the
  // image is not ready.
  const release = releaseCommand(pool, {
    target: pool.spec.configuration.name,
    release: openShiftReleaseOf(target),
    yielded: true,
  });
  const problem = `Poolwarden paused this pool at OpenShift ${marker.release || 'of an unknown release'}, but the pool's target config now belongs to OpenShift ${openShiftReleaseOf(target) || 'of an unknown release'}. Someone may rely on the pause during the upgrade, so Poolwarden leaves the pool paused.`;
  return verdict(
    'ReleaseChanged',
    `${problem} To keep the pool paused and unpause it yourself later, remove the annotation ${HOLD}. To unpause the pool now: ${release}`,
  );
}
