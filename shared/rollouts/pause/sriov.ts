import type { Pool } from '../../openshift/pools.ts';
import { isPausedByUs } from './ownership.ts';
import type { PauseReason } from './plan-pause.ts';

export const SRIOV_STATE = 'sriovnetwork.openshift.io/state';

/** While the SR-IOV operator drains nodes it relies on the pause, whoever made it. */
function isSriovAtWork({ metadata }: Pool): boolean {
  return metadata.annotations[SRIOV_STATE] === 'Paused';
}

export function sriovReasons(pool: Pool): PauseReason[] {
  return isSriovAtWork(pool) ? [{ need: 'unknown', yields: false, words: { start: '', newTarget: '', over: '' } }] : [];
}

export function whyKeptForSriov(pool: Pool): string | undefined {
  if (!isSriovAtWork(pool) || !isPausedByUs(pool)) return undefined;
  return "Poolwarden's pause stays while the SR-IOV operator drains the pool's nodes. Do not unpause the pool until it has finished.";
}
