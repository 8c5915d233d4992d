import { HOLD } from '../../annotations.ts';
import { FIELD_MANAGER } from '../../cluster/api.ts';
import type { Verdict } from '../../engine/verdict.ts';
import { managersOf, managersOfAnnotation, nameOf } from '../../openshift/meta.ts';
import { lacksManagers, type Pool } from '../../openshift/pools.ts';
import { isHeldByUs, type Marker, markerOf } from '../../rollouts/hold-marker.ts';
import { shellWord } from '../../text.ts';
import { verdict } from './reasons.ts';

/**
 * A restored pool still has our annotation, but the record of who paused it is gone. Then the tool that restored it
 * manages both fields, or nobody does.
 */
export function whyHoldIsUnproven(pool: Pool): Verdict | undefined {
  if (!pool.spec.paused || !(HOLD in pool.metadata.annotations) || markerOf(pool)?.yielded) return undefined;
  const ofMarker = managersOfAnnotation(pool, HOLD);
  const isRestored =
    ofMarker.length > 0 &&
    [...ofMarker, ...managersOf(pool, 'paused')].every(({ manager }) => manager !== FIELD_MANAGER);
  if (!isRestored && !lacksManagers(pool)) return undefined;
  const problem = `This pool is paused and has our annotation ${HOLD}, but its managedFields do not show that the pause is ours. That happens when a pool is restored from a backup.`;
  return verdict(
    'HoldStranded',
    `${problem} To keep the pause as yours, remove that annotation. To release it: ${releaseCommand(pool)}`,
  );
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
  const cause = 'its annotations turn our writes off, or Poolwarden is in observe mode';
  return whyHoldIsUnproven(pool) ?? (isHeldByUs(pool) ? stranded(pool, cause) : undefined);
}
