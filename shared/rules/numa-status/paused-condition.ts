import { DAY_MS } from '../../clock.ts';
import { mergePatch } from '../../cluster/planned-writes.ts';
import type { Step } from '../../engine/plan.ts';
import type { Verdict } from '../../engine/verdict.ts';
import type { Charge } from '../../ledger/budget.ts';
import {
  conditionOf,
  isOurs,
  type NumaCondition,
  type NumaOperator,
  NumaOperators,
  OUR_PAUSED_REASON,
  PAUSED_CONDITION,
} from '../../openshift/numa.ts';
import { listed } from '../../text.ts';
import { verdict } from './reasons.ts';

const ADDED = 'paused-condition';

/** Adds, updates or removes our own condition. `ifDropped` is said once the operator has thrown it out. */
export function keepPausedCondition(
  operator: NumaOperator,
  paused: string[],
  ifDropped: Verdict,
  now: Date,
): Step | undefined {
  const existing = conditionOf(operator, PAUSED_CONDITION);
  if (existing && !isOurs(existing)) return undefined;
  if (paused.length === 0)
    return withdrawCondition(operator, verdict('PauseEnded', 'No pool is paused any more, so our condition goes.'));

  const message = `detected paused MCPs: ${paused.join(', ')}`;
  if (existing?.message === message) return undefined;
  const lastTransitionTime = now.toISOString().replace(/\.\d+/, '');
  const ours = {
    lastTransitionTime,
    ...existing,
    type: PAUSED_CONDITION,
    status: 'True',
    reason: OUR_PAUSED_REASON,
    message,
  };
  const why = verdict(
    'PauseAnnounced',
    `This release of the operator does not name its paused pools, so a condition of ours does: ${listed(paused)}.`,
  );
  // An operator that drops the condition once will do so again.
  const onlyOnce = { wanted: ADDED, limit: 1, windowMs: 365 * DAY_MS, whenSpent: ifDropped };
  return setCondition(operator, ours, why, existing ? { wanted: message } : onlyOnce);
}

/** That we get to remove it shows that the operator kept it, so the next pause may have one again. */
export function withdrawCondition(operator: NumaOperator, why: Verdict): Step | undefined {
  const charge = {
    wanted: ['withdrawn', operator.status.conditions.find(isOurs)?.lastTransitionTime],
    releases: ADDED,
  };
  return operator.status.conditions.some(isOurs) ? setCondition(operator, undefined, why, charge) : undefined;
}

function setCondition(operator: NumaOperator, ours: NumaCondition | undefined, why: Verdict, charge: Charge): Step {
  const all = operator.status.conditions;
  const conditions = [...all.filter((entry) => !isOurs(entry)), ...(ours ? [ours] : [])];
  return {
    write: mergePatch(NumaOperators, operator, { status: { conditions } }, 'status'),
    why,
    changes: [
      { label: `condition ${PAUSED_CONDITION}`, before: all.find(isOurs)?.message ?? '', after: ours?.message ?? '' },
    ],
    charge,
  };
}
