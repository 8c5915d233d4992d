import { LATENCY_STEP } from '../../annotations.ts';
import { annotationCleanup } from '../../engine/cleanup.ts';
import type { Rule } from '../../engine/rule.ts';
import { NodeConfigs } from '../../openshift/latency.ts';
import { access } from './access.ts';
import { keys, observe, type Snapshot } from './observe.ts';
import { plan } from './plan.ts';
import { reasons } from './reasons.ts';

/** The workers' kubelet configs carry the latency profile, and a far profile is reached in steps. The key is `cluster`. */
export const latencyProfile: Rule<Snapshot> = {
  name: 'latency-profile',
  reasons,
  access,
  requiredKind: NodeConfigs,
  keys,
  observe,
  plan,
  cleanup: annotationCleanup(NodeConfigs, LATENCY_STEP),
};
