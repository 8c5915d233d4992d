import * as z from 'zod';
import { HOLD } from '../annotations.ts';
import { parseJson } from '../data.ts';
import { FIELD_MANAGER, type KubeObject, LAST_APPLIED, managersOf, managersOfAnnotation } from '../openshift/meta.ts';
import { isControlPlane, lacksManagers, type Pool } from '../openshift/pools.ts';

/**
 * The value of the `hold` annotation, which Poolwarden sets when it pauses a pool. Clusters store it, so the format
 * must stay readable. `yielded` means that someone else has since changed the pause. The marker of a stop has an empty
 * `target` and `release`.
 */
const marker = z.object({ target: z.string(), release: z.string(), yielded: z.boolean().optional() });
export type Marker = z.output<typeof marker>;

export function markerOf({ metadata }: KubeObject): Marker | undefined {
  return marker.safeParse(parseJson(metadata.annotations[HOLD])).data;
}

/** Whether the pool has the annotation, readable or not. */
export function hasMarker({ metadata }: Pool): boolean {
  return HOLD in metadata.annotations;
}

/** A stop has a field manager of its own, so that the functions' later writes do not move its time. */
export const STOP_MANAGER = 'poolwarden-stop';

export function isOurManager({ manager }: { manager: string }): boolean {
  return manager === FIELD_MANAGER || manager === STOP_MANAGER;
}

/**
 * Whether the pool's present pause is Poolwarden's own. The managers of `spec.paused` show if someone else has applied
 * the pause server-side, or has unpaused and paused the pool since Poolwarden last read it.
 */
export function isPausedByUs(pool: Pool): boolean {
  return isClaimed(pool) && managersOf(pool, 'paused').every(isOurManager);
}

/**
 * A pool that was restored from a backup still has the marker, but has lost the record of who paused it. Its
 * managedFields then name the restoring tool for both the marker and `spec.paused`, or name nobody.
 */
export function isClaimUnproven(pool: Pool): boolean {
  if (!isClaimed(pool)) return false;
  const ofMarker = managersOfAnnotation(pool, HOLD);
  const isRestored = ofMarker.length > 0 && ![...ofMarker, ...managersOf(pool, 'paused')].some(isOurManager);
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

const appliedPause = z.object({ spec: z.object({ paused: z.boolean() }) });

/** Whether a manifest sets `spec.paused`. Each sync of it then ends Poolwarden's pause, or takes it over. */
export function isPauseApplied(pool: Pool): boolean {
  const isAppliedOnServer = managersOf(pool, 'paused').some(({ operation }) => operation === 'Apply');
  return isAppliedOnServer || appliedPause.safeParse(parseJson(pool.metadata.annotations[LAST_APPLIED])).success;
}

function isClaimed(pool: Pool): boolean {
  return pool.spec.paused && hasMarker(pool) && !markerOf(pool)?.yielded;
}
