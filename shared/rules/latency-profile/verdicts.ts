import { type Reasons, verdictsFor } from '../../engine/verdict.ts';

export const reasons = {
  FrequencyStale: 'changed',
  ProfileStepped: 'changed',
  StepRecordObsolete: 'changed',
  NeedsConsent: 'blocked',
  ActionProhibited: 'blocked',
  UnknownProfile: 'blocked',
  GeneratedConfigOverdue: 'blocked',
  KubeletConfigOverdue: 'blocked',
  ControlPlaneOverdue: 'blocked',
  ProfileMasked: 'blocked',
  KubeletConfigFailed: 'blocked',
  UnknownEncoding: 'blocked',
  StepUndone: 'blocked',
  InheritingPool: 'blocked',
  OwnFrequencyTooSlow: 'blocked',
  GeneratedConfigPending: 'waiting',
  KubeletConfigPending: 'waiting',
  RenderPending: 'waiting',
  UpgradeUnderWay: 'waiting',
  ControlPlaneRolling: 'waiting',
  PoolRolling: 'waiting',
  OwnFrequency: 'reported',
  RenderingStopped: 'reported',
  CustomPoolMissesProfile: 'reported',
  NodesNotChecked: 'reported',
  ProfileApplied: 'unchanged',
} as const satisfies Reasons;

export const verdict = verdictsFor(reasons);
