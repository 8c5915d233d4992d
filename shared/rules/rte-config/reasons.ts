import { type Reasons, verdictsFor } from '../../engine/verdict.ts';

export const reasons = {
  ConfigMissing: 'changed',
  ConfigDrifted: 'changed',
  DeadOwnerRemoved: 'changed',
  KubeletConfigRejected: 'blocked',
  KubeletConfigsDisagree: 'blocked',
  HeldAndIgnored: 'blocked',
  NodesDiffer: 'blocked',
  DeletionStuck: 'blocked',
  RenderedConfigOverdue: 'blocked',
  OwnerGone: 'waiting',
  RenderedConfigMissing: 'waiting',
  RenderPending: 'waiting',
  RepairUndone: 'waiting',
  MixedNodes: 'reported',
  NotManaged: 'reported',
  NodesNotChecked: 'reported',
  InSync: 'unchanged',
  NothingToExport: 'unchanged',
} as const satisfies Reasons;

export const verdict = verdictsFor(reasons);
