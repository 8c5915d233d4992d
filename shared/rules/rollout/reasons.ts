import { type Reasons, verdictsFor } from '../../engine/verdict.ts';

export const reasons = {
  ForecastUpdated: 'changed',
  ForecastRemoved: 'changed',
  PoolHeld: 'changed',
  HoldReleased: 'changed',
  HoldYielded: 'changed',
  Unreconcilable: 'blocked',
  ReadOnlyPath: 'blocked',
  BuildFailed: 'blocked',
  BuildMissing: 'blocked',
  ReleaseChanged: 'blocked',
  HoldStranded: 'blocked',
  ImageNotNamed: 'blocked',
  RenderedConfigOverdue: 'blocked',
  NotRenderedOverdue: 'blocked',
  NotYetRendered: 'waiting',
  AwaitingImage: 'waiting',
  RenderedConfigMissing: 'waiting',
  ChangePending: 'reported',
  PoolStalled: 'reported',
  HoldNotPossible: 'reported',
  NothingPending: 'unchanged',
} as const satisfies Reasons;

export const verdict = verdictsFor(reasons);
