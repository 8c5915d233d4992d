import { DAY_MS, MINUTE_MS } from '../../clock.ts';
import type { Charge } from '../../engine/plan.ts';
import { commonVerdict } from '../../engine/verdict.ts';
import { HOLD_POLICY } from '../../openshift/admission.ts';
import { EXPORTER_PREFIX } from '../../openshift/numa.ts';
import { shellWord } from '../../text.ts';
import { verdict } from './reasons.ts';

/** The facts from which Poolwarden works out who has probably undone a repair. */
export interface PauseFacts {
  isPaused: boolean;
  /** Whether this release of OpenShift has admission policies. Undefined if the release is unknown. */
  canHavePolicy: boolean | undefined;
  /** Whether the hold policy is installed. Undefined if that could not be read. */
  hasPolicy?: boolean;
  /**
   * True if the ConfigMap has the wrong topology settings, and a KubeletConfig asks for settings that the nodes do not
   * run. Only then is the NUMA operator the likely writer, and only then would the admission policy have stopped it.
   */
  isAboutOperatorsTopology: boolean;
  /** Tells one pause of the pool from the next, as far as the pool shows it. No edit during a pause changes it. */
  episode?: unknown;
}

/**
 * Limits how often the same repair is made. Each change restarts the topology exporter's pods, and the NUMA operator
 * undoes an edit within milliseconds, so repeating a repair only does harm. A second attempt is allowed, because a
 * newly installed admission policy takes a moment to come into force.
 */
export function repairCharge(wanted: unknown, poolName: string, pause: PauseFacts): Charge {
  const undone = `Something has undone Poolwarden's repair of the topology exporter's ConfigMap ${EXPORTER_PREFIX}${poolName}`;
  const retry = `poolwarden retry ${pause.isPaused ? `pool-paused ${shellWord(poolName)}` : 'numa-operator'} --force`;
  const whenTooSoon = verdict(
    'RepairUndone',
    `${undone}. Poolwarden will repair it once more, at least ten minutes after the first repair. ${likelyCause(pause)}`,
  );
  const whenSpent = commonVerdict(
    'BudgetSpent',
    `${undone} twice, so Poolwarden has stopped repairing it. ${likelyCause(pause)} When you have removed the cause, run: ${retry}`,
  );
  return { wanted, limit: 2, windowMs: 30 * DAY_MS, spacing: { ms: 10 * MINUTE_MS, whenTooSoon }, whenSpent };
}

const FIND_WRITER = 'Find out what else writes to the ConfigMap. Its metadata.managedFields name the last writer.';

function likelyCause({ isPaused, canHavePolicy, hasPolicy, isAboutOperatorsTopology }: PauseFacts): string {
  if (!isPaused || !isAboutOperatorsTopology) return FIND_WRITER;
  if (canHavePolicy === false) {
    return 'This release of OpenShift has no admission policies, so nothing can stop the NUMA operator from writing the new settings. Unpause the pool, or set the KubeletConfig back to the settings that the nodes run.';
  }
  if (hasPolicy) {
    return `The admission policy ${HOLD_POLICY} is installed. ${FIND_WRITER} If that is the NUMA operator, check that the policy names the ConfigMap's namespace.`;
  }
  if (hasPolicy === undefined)
    return `Poolwarden could not read whether the admission policy ${HOLD_POLICY} is installed, so check that first. ${FIND_WRITER}`;
  const onlyIf = canHavePolicy ? '' : ', if this is OpenShift 4.17 or later';
  return `The admission policy ${HOLD_POLICY} is missing or not in force, so nothing stops the NUMA operator from writing the new settings. Install that policy${onlyIf}.`;
}
