import * as z from 'zod';
import { HOLD } from '../../annotations.ts';
import { FIELD_MANAGER } from '../../cluster/api.ts';
import { parseJson } from '../../data.ts';
import type { Verdict } from '../../engine/verdict.ts';
import { managersOf, nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { shellWord } from '../../text.ts';
import { verdict } from './reasons.ts';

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

export function releaseCommand(pool: Pool, leaving?: Marker): string {
  const patch = JSON.stringify({
    metadata: { annotations: { [HOLD]: leaving ? JSON.stringify(leaving) : null } },
    spec: { paused: false },
  });
  return `oc patch machineconfigpool ${shellWord(nameOf(pool))} --type merge -p ${shellWord(patch)}`;
}

export function stranded(pool: Pool, cause: string): Verdict {
  return verdict(
    'HoldStranded',
    `We paused this pool, and cannot lift the pause: ${cause}. To release it: ${releaseCommand(pool)}`,
  );
}

export function whenWritesAreOff({ pool }: { pool: Pool }): Verdict | undefined {
  return isHeldByUs(pool) ? stranded(pool, 'it is ignored, or Poolwarden is in observe mode') : undefined;
}
