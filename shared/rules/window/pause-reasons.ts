import { HOLD_OPT_IN } from '../../annotations.ts';
import { isSwitchedOn } from '../../engine/switches.ts';
import type { PauseReason } from '../../rollouts/pause/plan-pause.ts';
import { sriovReasons } from '../../rollouts/pause/sriov.ts';
import { imageHold } from '../rollout/hold.ts';
import type { Snapshot } from '../rollout/observe.ts';

/** The window, the wait for an image and the SR-IOV operator share one pause, which ends when none of them is left. */
export function pauseReasons(rollout: Snapshot, need: PauseReason['need']): PauseReason[] {
  const { pool } = rollout;
  const words = {
    start: 'Poolwarden pauses the pool until its window opens.',
    newTarget: 'The pool stays paused until its window opens.',
    over: '',
  };
  const forImage = isSwitchedOn(pool, HOLD_OPT_IN) ? [imageHold(rollout)] : [];
  return [{ need, yields: false, words }, ...forImage, ...sriovReasons(pool)];
}
