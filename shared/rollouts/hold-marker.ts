import * as z from 'zod';
import { HOLD } from '../annotations.ts';
import { FIELD_MANAGER } from '../cluster/api.ts';
import { parseJson } from '../data.ts';
import { managersOf } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';

/** The value of the `hold` annotation. Clusters store it. */
const marker = z.object({ target: z.string(), release: z.string(), yielded: z.boolean().optional() });
export type Marker = z.output<typeof marker>;

export function markerOf({ metadata }: Pool): Marker | undefined {
  return marker.safeParse(parseJson(metadata.annotations[HOLD])).data;
}

/** A server-side apply of the pause, or an unpause and pause between two of our looks, shows in the field's managers. */
export function isHeldByUs(pool: Pool): boolean {
  const isOurPause = managersOf(pool, 'paused').every(({ manager }) => manager === FIELD_MANAGER);
  return pool.spec.paused && HOLD in pool.metadata.annotations && !markerOf(pool)?.yielded && isOurPause;
}
