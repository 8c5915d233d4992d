import { HOLD_OPT_IN } from '../../annotations.ts';
import { isSwitchedOn } from '../../engine/switches.ts';
import type { Verdict } from '../../engine/verdict.ts';
import type { Pool } from '../../openshift/pools.ts';
import { inRelease } from '../../openshift/release-table.ts';
import { changedImageFields } from '../../rollouts/image-fields.ts';
import { whyNeverPaused } from '../../rollouts/pause/ownership.ts';
import type { PauseReason } from '../../rollouts/pause/plan-pause.ts';
import { whyStrandedWithoutWrites } from '../../rollouts/pause/stranded.ts';
import type { Snapshot } from './observe.ts';
import { verdict } from './reasons.ts';

/** The hold is the reason to pause a pool until its new image is ready. */
export function imageHold(snapshot: Snapshot): PauseReason {
  const { pool, image, change, missingConfig } = snapshot;
  const isEligible =
    isSwitchedOn(pool, HOLD_OPT_IN) && !!image && !whyNeverPaused(pool) && !pool.metadata.deletionTimestamp;
  const words = {
    start: 'Poolwarden pauses the pool until its new image is ready.',
    newTarget: 'Poolwarden keeps the pool paused until the image for that target is ready.',
  };
  if (!isEligible) {
    const over = `The pool no longer asks to wait for its image (annotation ${HOLD_OPT_IN}), or no longer qualifies for that wait.`;
    return { need: 'over', yields: false, words: { ...words, over } };
  }
  const isUnknown = image.missingBuild || (image.waitingFor && missingConfig);
  const over = image.waitingFor ? 'The pool no longer needs a new image.' : "The pool's image is ready.";
  return {
    need: awaitsRealBuild(snapshot) ? 'needed' : isUnknown ? 'unknown' : 'over',
    yields: !!(change || missingConfig),
    words: { ...words, over },
  };
}

/** Explains why a pool that asks for the hold can never have it. Undefined for every other pool. */
export function whyHoldDoesNothing({ pool }: Snapshot): string | undefined {
  const why = isSwitchedOn(pool, HOLD_OPT_IN) ? whyNeverPaused(pool) : undefined;
  return why && `The annotation ${HOLD_OPT_IN} does nothing on this pool. ${why}`;
}

function awaitsRealBuild({ image, change }: Snapshot): boolean {
  const pending = change?.pending;
  if (!image?.waitingFor || !pending) return false;
  return (
    image.isBeingBuilt ||
    inRelease(pending.to, 'reusesImages') === false ||
    changedImageFields(pending.from, pending.to).length > 0
  );
}

export function whenWritesAreOff({ pool }: { pool: Pool }): Verdict | undefined {
  const stranded = whyStrandedWithoutWrites(pool);
  return stranded && verdict(stranded.reason, stranded.message);
}
