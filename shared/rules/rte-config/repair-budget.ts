import { DAY_MS, MINUTE_MS } from '../../clock.ts';
import { commonVerdict } from '../../engine/verdict.ts';
import type { Charge } from '../../ledger/budget.ts';
import { shellWord } from '../../text.ts';
import { verdict } from './reasons.ts';

/** What decides who can have undone a repair. */
export interface Hold {
  isPaused: boolean;
  /** Undefined if nothing shows the release. */
  canHavePolicy: boolean | undefined;
  /** The policy guards only the topology values, and the operator must want other ones for there to be a fight. */
  isAboutOperatorsTopology: boolean;
}

/**
 * Each change restarts the exporter's pods, and the operator undoes an edit in milliseconds, so insisting only harms.
 * There is one more try, because a new policy takes a moment to come into force.
 */
export function repairCharge(wanted: unknown, poolName: string, hold: Hold): Charge {
  const undone = "Our repair of the exporter's ConfigMap was undone";
  const retry = `poolwarden retry ${hold.isPaused ? `pool-paused ${shellWord(poolName)}` : 'numa-operator'} --force`;
  const whenTooSoon = verdict(
    'RepairUndone',
    `${undone}. It is made once more, ten minutes after the first at the earliest. ${likelyCause(hold)}`,
  );
  const whenSpent = commonVerdict('BudgetSpent', `${undone} twice. ${likelyCause(hold)} Then: ${retry}`);
  return { wanted, limit: 2, windowMs: 30 * DAY_MS, spacing: { ms: 10 * MINUTE_MS, whenTooSoon }, whenSpent };
}

function likelyCause({ isPaused, canHavePolicy, isAboutOperatorsTopology }: Hold): string {
  if (!isPaused || !isAboutOperatorsTopology)
    return "Find out what else writes to it: the ConfigMap's managedFields name the last writer.";
  if (canHavePolicy === false) {
    return 'On this release of OpenShift nothing can hold the NUMA operator off. Unpause the pool, or set the KubeletConfig back to what the nodes run.';
  }
  const onlyIf = canHavePolicy ? '' : ', if this is OpenShift 4.17 or later';
  return `The admission policy poolwarden-rte-hold is probably missing, so nothing holds the NUMA operator off: install it${onlyIf}.`;
}
