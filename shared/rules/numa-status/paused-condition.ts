import { mergePatch } from '../../cluster/planned-writes.ts';
import type { Step } from '../../engine/plan.ts';
import type { Verdict } from '../../engine/verdict.ts';
import { isOurs, type NumaOperator, NumaOperators, PAUSED_CONDITION } from '../../openshift/numa.ts';

/** Removes the condition that release 0.1 added. Nothing keeps it up to date any more. */
export function withdrawCondition(operator: NumaOperator, why: Verdict): Step | undefined {
  const ours = operator.status.conditions.find(isOurs);
  if (!ours) return undefined;
  const conditions = operator.status.conditions.filter((entry) => !isOurs(entry));
  return {
    write: mergePatch(NumaOperators, operator, { status: { conditions } }, 'status'),
    why,
    changes: [{ label: `condition ${PAUSED_CONDITION}`, before: ours.message ?? '', after: '' }],
    charge: { wanted: ['withdrawn', ours.lastTransitionTime] },
  };
}
