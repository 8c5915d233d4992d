import { type Verdict, withDeadline } from '../../engine/verdict.ts';
import { isTrue, nameOf } from '../../openshift/meta.ts';
import { conditionOf, type NumaCondition, type NumaOperator, progressingOn } from '../../openshift/numa.ts';
import type { Pool } from '../../openshift/pools.ts';
import { quotedReason } from '../../text.ts';
import { verdict } from './reasons.ts';

const PAUSE_RECONCILIATION = 'config.numa-operator.openshift.io/pause-reconciliation';

/** Why the status is the operator's to write for now. `differsFromSpec` is false if there is nothing to correct. */
export function waitForOperator(operator: NumaOperator, differsFromSpec: boolean): Verdict | undefined {
  const { generation, annotations } = operator.metadata;
  const [available, degraded, progressing] = ['Available', 'Degraded', 'Progressing'].map((type) => {
    const condition = conditionOf(operator, type);
    return condition?.status === 'True' ? condition : undefined;
  });
  if (available && !differsFromSpec) return undefined;
  // The DaemonSets keep their old settings too, so the status is true to them.
  if (annotations[PAUSE_RECONCILIATION] === 'enabled')
    return notReady(`is paused by the annotation ${PAUSE_RECONCILIATION}`);

  if (available) {
    // Releases up to 4.17 never set this field, so only a value that is there is waited for.
    const isBehind = !!available.observedGeneration && available.observedGeneration !== generation;
    return isBehind
      ? notReadyForLong(`has not yet observed generation ${generation}`, `generation ${generation}`)
      : undefined;
  }
  if (degraded) return notReadyForLong(`is Degraded (${reasonOf(degraded)})`, 'Degraded', degraded.lastTransitionTime);
  // It is Progressing for as long as a pool or a DaemonSet rolls out, so that wait has no deadline.
  if (progressing) return notReady(`is Progressing (${reasonOf(progressing)})`);
  return notReadyForLong('is not Available', 'Available');
}

function reasonOf({ message, reason }: NumaCondition): string {
  return quotedReason(message || (reason ?? ''));
}

function notReady(state: string): Verdict {
  return verdict('OperatorNotReady', `The NUMA operator ${state}, so its status is left to it.`);
}

function notReadyForLong(state: string, about: string, since?: string | null): Verdict {
  const cure = 'Correct what it names, or check that its pod is running.';
  const overdue = verdict('OperatorStuck', `The NUMA operator ${state}, and this has lasted over 15 minutes. ${cure}`);
  return withDeadline(notReady(state), { about, since: since ?? undefined, overdue });
}

/** Old releases do not say what they wait for, but stop at the first pool that is not updated. */
export function awaitedPool(operator: NumaOperator, pools: Pool[]): Pool | undefined {
  const progressing = conditionOf(operator, 'Progressing');
  if (progressing?.status !== 'True') return undefined;
  if (progressing.message) return pools.find((pool) => nameOf(pool) === progressingOn(operator));
  return pools.find((pool) => pool.spec.paused && !isTrue(pool.status.conditions, 'Updated'));
}
