import * as z from 'zod';
import { HOLD } from '../annotations.ts';
import { parseJson } from '../data.ts';
import { FIELD_MANAGER, managersOf } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';

/**
 * The value of the `hold` annotation, which Poolwarden sets when it pauses a pool. Clusters store it, so the format
 * must stay readable. `yielded` means that someone else has since changed the pause.
 */
const marker = z.object({ target: z.string(), release: z.string(), yielded: z.boolean().optional() });
export type Marker = z.output<typeof marker>;

export function markerOf({ metadata }: Pool): Marker | undefined {
  return marker.safeParse(parseJson(metadata.annotations[HOLD])).data;
}

/**
 * Whether the pool's present pause is Poolwarden's own. The managers of `spec.paused` show if someone else has applied
 * the pause server-side, or has unpaused and paused the pool since Poolwarden last read it.
 */
export function isHeldByUs(pool: Pool): boolean {
  const isOurPause = managersOf(pool, 'paused').every(({ manager }) => manager === FIELD_MANAGER);
  return pool.spec.paused && HOLD in pool.metadata.annotations && !markerOf(pool)?.yielded && isOurPause;
}
