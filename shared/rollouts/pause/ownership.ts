import { HOLD } from '../../annotations.ts';
import { FIELD_MANAGER, managersOf, managersOfAnnotation } from '../../openshift/meta.ts';
import { isControlPlane, lacksManagers, type Pool } from '../../openshift/pools.ts';
import { hasMarker, markerOf } from './marker.ts';

/**
 * Whether the pool's present pause is Poolwarden's own. The managers of `spec.paused` show if someone else has applied
 * the pause server-side, or has unpaused and paused the pool since Poolwarden last read it.
 */
export function isPausedByUs(pool: Pool): boolean {
  return isClaimed(pool) && managersOf(pool, 'paused').every(({ manager }) => manager === FIELD_MANAGER);
}

/**
 * A pool that was restored from a backup still has the marker, but has lost the record of who paused it. Its
 * managedFields then name the restoring tool for both the marker and `spec.paused`, or name nobody.
 */
export function isClaimUnproven(pool: Pool): boolean {
  if (!isClaimed(pool)) return false;
  const ofMarker = managersOfAnnotation(pool, HOLD);
  const isRestored =
    ofMarker.length > 0 &&
    [...ofMarker, ...managersOf(pool, 'paused')].every(({ manager }) => manager !== FIELD_MANAGER);
  return isRestored || lacksManagers(pool);
}

/** Whole sentences that say why Poolwarden never pauses this pool, and what to do. Undefined if it may. */
export function whyNeverPaused(pool: Pool): string | undefined {
  if (isControlPlane(pool))
    return 'Poolwarden never pauses a pool of the control plane, because that makes the Machine Config Operator fail its sync. Leave the annotation off such a pool.';
  if (!lacksManagers(pool)) return undefined;
  return 'The pool has no metadata.managedFields, and without them Poolwarden cannot tell its own pause from yours. To add them, apply the pool once with server-side apply.';
}

function isClaimed(pool: Pool): boolean {
  return pool.spec.paused && hasMarker(pool) && !markerOf(pool)?.yielded;
}
