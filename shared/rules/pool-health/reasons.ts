import { type Reasons, verdictsFor } from '../../engine/verdict.ts';

export const reasons = {
  NodeDegraded: 'blocked',
  NodeConfigMissing: 'blocked',
  RenderDegraded: 'blocked',
  BuildFailed: 'blocked',
  BuildMissing: 'blocked',
  PoolDegraded: 'blocked',
  ConfigFailed: 'blocked',
  ConfigUnobserved: 'blocked',
  NoCapacity: 'blocked',
  NodeNotReady: 'blocked',
  DrainStuck: 'blocked',
  BadMaxUnavailable: 'blocked',
  NodeInTwoPools: 'blocked',
  CertificateHeld: 'blocked',
  AwaitingCapacity: 'waiting',
  AwaitingOperator: 'waiting',
  PoolPaused: 'reported',
  KubeletConfigHidden: 'reported',
  NotStalled: 'unchanged',
} as const satisfies Reasons;

export const verdict = verdictsFor(reasons);
