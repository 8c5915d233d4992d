import { type Reasons, verdictsFor } from '../../engine/verdict.ts';

export const reasons = {
  StatusStale: 'changed',
  PauseAnnounced: 'changed',
  PauseEnded: 'changed',
  OperatorNotReady: 'waiting',
  ProgressingOnPausedPool: 'reported',
  ProgressingOnEmptyPool: 'reported',
  PoolsPaused: 'reported',
  StatusCurrent: 'unchanged',
} as const satisfies Reasons;

export const verdict = verdictsFor(reasons);
