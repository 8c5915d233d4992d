import { type Reasons, verdictsFor } from '../../engine/verdict.ts';

export const reasons = {
  PodDead: 'changed',
  PodMissing: 'changed',
  PoolDegraded: 'blocked',
  PodStuck: 'blocked',
  NodeStuck: 'blocked',
  PodNotRunning: 'transient',
  NodeNotDone: 'transient',
  PodTerminating: 'transient',
  PodTooYoung: 'transient',
  NudgedRecently: 'transient',
  ForeignPod: 'reported',
  PodAlive: 'unchanged',
  NotUpgrading: 'unchanged',
} as const satisfies Reasons;

export const verdict = verdictsFor(reasons);
