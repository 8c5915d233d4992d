import { NUDGED_AT } from '../../annotations.ts';
import { annotationCleanup } from '../../engine/cleanup.ts';
import type { Rule } from '../../engine/rule.ts';
import { Nodes } from '../../openshift/core.ts';
import { access } from './access.ts';
import { keys, observe, type Snapshot } from './observe.ts';
import { plan, reasons } from './plan.ts';

/** A HyperShift in-place upgrade is not stalled by a dead daemon pod. The key is a node. */
export const upgradePod: Rule<Snapshot> = {
  name: 'upgrade-pod',
  reasons,
  access,
  requiredKind: Nodes,
  keys,
  observe,
  plan,
  cleanup: annotationCleanup(Nodes, NUDGED_AT),
};
