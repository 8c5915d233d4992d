import type { Pool } from '../openshift/pools.ts';
import type { Facts } from './facts.ts';
import type { Gate } from './gate.ts';
import { isPausedByUs } from './ownership.ts';

// The gates that others close: the image's build, the SR-IOV operator, and whoever pauses the pool.

export const SRIOV_STATE = 'sriovnetwork.openshift.io/state';

/** The operator starts no node without its image. Poolwarden pauses the pool as well, if the pool asks for that. */
export function imageGate({ image: { state, asksForPause, isPending } }: Facts): Gate {
  const gate = { name: 'image', yields: asksForPause && isPending } as const;
  if (state === 'building') return { ...gate, state: 'closed', pause: asksForPause ? 'begin' : undefined };
  if (state === 'unknown') return { ...gate, state: 'unknown', pause: asksForPause ? 'keep' : undefined };
  return { ...gate, state: state === 'reused' && isPending ? 'closed' : 'open' };
}

/** While the SR-IOV operator drains nodes it relies on the pause, whoever made it. */
export function isSriovAtWork({ metadata }: Pool): boolean {
  return metadata.annotations[SRIOV_STATE] === 'Paused';
}

export function sriovGate({ pool }: Facts): Gate {
  if (!isSriovAtWork(pool) || !pool.spec.paused) return { name: 'sriov', state: 'open' };
  return { name: 'sriov', state: 'closed', pause: 'keep' };
}

/** Closed by a pause that only a person can end: someone else's, or one of Poolwarden's that `isStuck`. */
export function pauseGate({ pool }: Facts, isStuck: boolean): Gate {
  return { name: 'pause', state: pool.spec.paused && (isStuck || !isPausedByUs(pool)) ? 'closed' : 'open' };
}
