import { defineRule } from '../../engine/define-rule.ts';
import type { Rule } from '../../engine/rule.ts';
import { Pools } from '../../openshift/pools.ts';
import { access } from './access.ts';
import { cleanup } from './cleanup.ts';
import { keys, observe, type Snapshot } from './observe.ts';
import { plan, whenWritesAreOff } from './plan.ts';
import { reasons } from './reasons.ts';

export const maintenanceWindow: Rule<Snapshot> = defineRule<Snapshot>({
  name: 'window',
  summary: "keeps drains and reboots inside a pool's maintenance window, and lets harmless changes pass at once",
  reasons,
  access,
  keyKind: Pools,
  keys,
  observe,
  plan,
  whenWritesAreOff,
  cleanup,
});
