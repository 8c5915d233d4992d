import { NUDGED_AT } from '../../annotations.ts';
import { annotationCleanup } from '../../engine/cleanup.ts';
import type { Rule } from '../../engine/rule.ts';
import { defineRule } from '../../engine/rule.ts';
import { Nodes } from '../../openshift/core.ts';
import { access } from './access.ts';
import { keys, observe, type Snapshot } from './observe.ts';
import { plan } from './plan.ts';
import { reasons } from './reasons.ts';

export const upgradePod: Rule<Snapshot> = defineRule<Snapshot>({
  name: 'upgrade-pod',
  summary: 'a dead upgrade pod does not stall a HyperShift in-place upgrade',
  reasons,
  access,
  keyKind: Nodes,
  keys,
  observe,
  plan,
  cleanup: annotationCleanup(Nodes, NUDGED_AT),
});
