import { defineRule } from '../../engine/define-rule.ts';
import type { Rule } from '../../engine/rule.ts';
import { Pools } from '../../openshift/pools.ts';
import { access } from './access.ts';
import { cleanup } from './cleanup.ts';
import { whenWritesAreOff } from './hold.ts';
import { keys, observe, type Snapshot } from './observe.ts';
import { plan } from './plan.ts';
import { reasons } from './reasons.ts';

export const rollout: Rule<Snapshot> = defineRule<Snapshot>({
  name: 'rollout',
  summary:
    'reports whether a pending change will drain or reboot nodes, and can pause a pool until its layered image is ready',
  reasons,
  access,
  keyKind: Pools,
  keys,
  observe,
  plan,
  whenWritesAreOff,
  resultFields: (snapshot) => ({ forecast: snapshot?.change?.forecast ?? null }),
  cleanup,
});
