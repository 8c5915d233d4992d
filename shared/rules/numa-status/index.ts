import { CLEAN, cleanupVerdict } from '../../engine/cleanup.ts';
import { type Rule, withWrites } from '../../engine/rule.ts';
import { NumaOperators } from '../../openshift/numa.ts';
import { access } from './access.ts';
import { keys, observe, type Snapshot } from './observe.ts';
import { withdrawCondition } from './paused-condition.ts';
import { plan } from './plan.ts';
import { reasons } from './reasons.ts';

/** The NUMA operator's status agrees with its spec and names the paused pools. The key is its one resource. */
export const numaStatus: Rule<Snapshot> = {
  name: 'numa-status',
  reasons,
  access,
  requiredKind: NumaOperators,
  keys,
  observe,
  plan,
  cleanup: {
    keys,
    async observe(name, scope) {
      const snapshot = await observe(name, scope);
      const why = cleanupVerdict('Removed', 'The paused condition is ours, and would go stale.');
      const step = snapshot && withdrawCondition(snapshot.operator, why);
      return snapshot && { subject: snapshot.subject, plan: step ? withWrites(step) : CLEAN };
    },
  },
};
