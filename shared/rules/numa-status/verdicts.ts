import { type Reasons, verdictsFor } from '../../engine/verdict.ts';

export const reasons = {
  StatusStale: 'changed',
  PauseEnded: 'changed',
  ConditionRetired: 'changed',
  OperatorStuck: 'blocked',
  OperatorNotReady: 'waiting',
  ProgressingOnPausedPool: 'reported',
  ProgressingOnEmptyPool: 'reported',
  GroupNotInStatus: 'reported',
  PoolsPaused: 'reported',
  StatusCurrent: 'unchanged',
} as const satisfies Reasons;

export const verdict = verdictsFor(reasons);
