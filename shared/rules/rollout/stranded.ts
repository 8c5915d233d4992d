import { HOLD } from '../../annotations.ts';
import type { Verdict } from '../../engine/verdict.ts';
import { FIELD_MANAGER, managersOf, managersOfAnnotation, nameOf } from '../../openshift/meta.ts';
import { lacksManagers, type Pool } from '../../openshift/pools.ts';
import { isHeldByUs, type Marker, markerOf } from '../../rollouts/hold-marker.ts';
import { shellWord } from '../../text.ts';
import { verdict } from './reasons.ts';

/**
 * A pool that was restored from a backup still has the hold annotation, but has lost the record of who paused it. Its
 * managedFields then name the restoring tool for both the annotation and `spec.paused`, or name nobody.
 */
export function whyHoldIsUnproven(pool: Pool): Verdict | undefined {
  if (!pool.spec.paused || !(HOLD in pool.metadata.annotations) || markerOf(pool)?.yielded) return undefined;
  const ofMarker = managersOfAnnotation(pool, HOLD);
  const isRestored =
    ofMarker.length > 0 &&
    [...ofMarker, ...managersOf(pool, 'paused')].every(({ manager }) => manager !== FIELD_MANAGER);
  if (!isRestored && !lacksManagers(pool)) return undefined;
  const problem = `This pool is paused and has Poolwarden's annotation ${HOLD}, but its metadata.managedFields do not show that Poolwarden paused it. Poolwarden therefore will not unpause it. This happens when a pool is restored from a backup.`;
  return verdict(
    'HoldStranded',
    `${problem} To keep the pool paused and unpause it yourself later, remove the annotation. To unpause the pool now: ${releaseCommand(pool)}`,
  );
}

/** The command that unpauses the pool. It removes the hold annotation, or sets it to `leaving`. */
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
    `Poolwarden paused this pool and cannot unpause it, because ${cause}. To unpause the pool yourself: ${releaseCommand(pool)}`,
  );
}

export function whenWritesAreOff({ pool }: { pool: Pool }): Verdict | undefined {
  const cause = "an annotation on the pool turns Poolwarden's writes off, or Poolwarden runs in observe mode";
  return whyHoldIsUnproven(pool) ?? (isHeldByUs(pool) ? stranded(pool, cause) : undefined);
}
