import * as z from 'zod';
import { HOLD } from '../../annotations.ts';
import { parseJson } from '../../data.ts';
import type { KubeObject } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { openShiftReleaseOf } from '../../openshift/release-table.ts';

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

/** Whether the pool's target has moved to another minor release since Poolwarden paused the pool. */
export function hasNewMinorRelease(pool: Pool, target: KubeObject | undefined): boolean {
  const minorOf = (release: string): string => release.split('.', 2).join('.');
  const marker = markerOf(pool);
  return !!marker && !marker.yielded && !!target && minorOf(marker.release) !== minorOf(openShiftReleaseOf(target));
}

/** A merge patch of a pool. */
export interface PausePatch {
  metadata: { annotations: Record<string, string | null> };
  spec?: { paused: boolean };
}

/** Sets the marker, or with null removes it. Without `paused`, the pause stays as it is. */
export function pausePatch(value: Marker | null, paused?: boolean): PausePatch {
  const annotations = { [HOLD]: value && JSON.stringify(value) };
  return { metadata: { annotations }, ...(paused !== undefined && { spec: { paused } }) };
}
