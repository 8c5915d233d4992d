import * as z from 'zod';
import { HOLD } from '../annotations.ts';
import { parseJson } from '../data.ts';
import { FIELD_MANAGER, managersOf, managersOfAnnotation } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import { isControlPlane, lacksManagers } from '../openshift/pools.ts';

/**
 * The value of the `hold` annotation, which Poolwarden sets when it pauses a pool. Clusters store it, so the format
 * must stay readable. `yielded` means that someone else has since changed the pause.
 */
const marker = z.object({ target: z.string(), release: z.string(), yielded: z.boolean().optional() });
export type Marker = z.output<typeof marker>;

export function markerOf({ metadata }: Pool): Marker | undefined {
  return marker.safeParse(parseJson(metadata.annotations[HOLD])).data;
}

/** Whether the pool has the annotation, readable or not. */
export function hasMarker({ metadata }: Pool): boolean {
  return HOLD in metadata.annotations;
}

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

export type NeverPaused = 'control-plane' | 'no-managers';

/** Undefined if Poolwarden may pause this pool. */
export function whyNeverPaused(pool: Pool): NeverPaused | undefined {
  if (isControlPlane(pool)) return 'control-plane';
  return lacksManagers(pool) ? 'no-managers' : undefined;
}

export function isPausedByOthers(pool: Pool): boolean {
  return pool.spec.paused && !isPausedByUs(pool);
}

function isClaimed(pool: Pool): boolean {
  return pool.spec.paused && hasMarker(pool) && !markerOf(pool)?.yielded;
}
