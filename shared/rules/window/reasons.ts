import { type Reasons, verdictsFor } from '../../engine/verdict.ts';

export const reasons = {
  PausedForWindow: 'changed',
  PauseRestored: 'changed',
  WindowOpened: 'changed',
  ChangePasses: 'changed',
  GuardUpdated: 'changed',
  PoolHeld: 'changed',
  HoldReleased: 'changed',
  HoldYielded: 'changed',
  WindowUnreadable: 'blocked',
  WindowNotPossible: 'blocked',
  ReleaseChanged: 'blocked',
  HoldStranded: 'blocked',
  AwaitingWindow: 'waiting',
  PauseStays: 'waiting',
  FreezeWithoutWindow: 'reported',
  WindowOpen: 'unchanged',
  WindowClosed: 'unchanged',
  NoWindow: 'unchanged',
} as const satisfies Reasons;

export const verdict = verdictsFor(reasons);
