import { type Reasons, verdictsFor } from '../../engine/verdict.ts';

export const reasons = {
  ConfigMissing: 'changed',
  ConfigDrifted: 'changed',
  KubeletConfigRejected: 'blocked',
  KubeletConfigsDisagree: 'blocked',
  OwnerGone: 'waiting',
  RenderedConfigMissing: 'waiting',
  MixedNodes: 'reported',
  NotManaged: 'reported',
  InSync: 'unchanged',
  NothingToExport: 'unchanged',
} as const satisfies Reasons;

export const verdict = verdictsFor(reasons);
