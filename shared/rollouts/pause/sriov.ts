import type { Pool } from '../../openshift/pools.ts';
import type { PauseReason } from './plan-pause.ts';

export const SRIOV_STATE = 'sriovnetwork.openshift.io/state';

/** While the SR-IOV operator drains nodes it relies on the pause, whoever made it. */
export function isSriovAtWork({ metadata }: Pool): boolean {
  return metadata.annotations[SRIOV_STATE] === 'Paused';
}

export function sriovReasons(pool: Pool): PauseReason[] {
  return isSriovAtWork(pool) ? [{ need: 'unknown', yields: false, words: { start: '', newTarget: '', over: '' } }] : [];
}
