import { CLEAN, cleanupVerdict } from '../../engine/cleanup.ts';
import { withWrites } from '../../engine/plan.ts';
import type { Rule } from '../../engine/rule.ts';
import { defineRule } from '../../engine/rule.ts';
import { NumaOperators, PAUSED_CONDITION } from '../../openshift/numa.ts';
import { access } from './access.ts';
import { keys, observe, type Snapshot } from './observe.ts';
import { withdrawCondition } from './paused-condition.ts';
import { plan } from './plan.ts';
import { reasons } from './reasons.ts';

export const numaStatus: Rule<Snapshot> = defineRule<Snapshot>({
  name: 'numa-status',
  summary: "the NUMA operator's status agrees with its spec",
  reasons,
  access,
  keyKind: NumaOperators,
  keys,
  observe,
  plan,
  cleanup: {
    keys,
    async observe(name, scope) {
      const snapshot = await observe(name, scope);
      const why = cleanupVerdict(
        'Removed',
        `Poolwarden added the condition ${PAUSED_CONDITION}, and nothing would keep it up to date. Poolwarden removes it.`,
      );
      const step = snapshot && withdrawCondition(snapshot.operator, why);
      return snapshot && { subject: snapshot.subject, plan: step ? withWrites(step) : CLEAN };
    },
  },
});
