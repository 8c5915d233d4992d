import { LATENCY_STEP } from '../../annotations.ts';
import { annotationCleanup } from '../../engine/cleanup.ts';
import type { Rule } from '../../engine/rule.ts';
import { defineRule } from '../../engine/rule.ts';
import { NodeConfigs } from '../../openshift/latency.ts';
import { access } from './access.ts';
import { keys, observe, type Snapshot } from './observe.ts';
import { plan } from './plan.ts';
import { reasons } from './reasons.ts';

export const latencyProfile: Rule<Snapshot> = defineRule<Snapshot>({
  name: 'latency-profile',
  summary: 'the worker latency profile reaches every worker, and changes in safe steps',
  reasons,
  access,
  keyKind: NodeConfigs,
  keys,
  observe,
  plan,
  cleanup: annotationCleanup(NodeConfigs, LATENCY_STEP),
});
