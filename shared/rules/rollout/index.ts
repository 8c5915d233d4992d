import type { Rule } from '../../engine/rule.ts';
import { Pools } from '../../openshift/pools.ts';
import { access } from './access.ts';
import { cleanup } from './cleanup.ts';
import { whenHandsOff } from './marker.ts';
import { keys, observe, type Snapshot } from './observe.ts';
import { plan } from './plan.ts';
import { reasons } from './reasons.ts';

/** A pool says what its pending change will cost, and whether its image is ready. The key is a pool. */
export const rollout: Rule<Snapshot> = {
  name: 'rollout',
  reasons,
  access,
  requiredKind: Pools,
  keys,
  observe,
  plan,
  whenHandsOff,
  cleanup,
};
