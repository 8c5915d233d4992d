import { type Verdict, withDeadline } from '../../engine/verdict.ts';
import { isTrue, nameOf } from '../../openshift/meta.ts';
import { conditionOf, type NumaCondition, type NumaOperator, progressingOn } from '../../openshift/numa.ts';
import type { Pool } from '../../openshift/pools.ts';
import { quoted } from '../../text.ts';
import { verdict, words } from './verdicts.ts';

const PAUSE_RECONCILIATION = 'config.numa-operator.openshift.io/pause-reconciliation';

/**
 * Why Poolwarden must leave the status to the operator for now, or undefined if it need not.
 * `differsFromSpec` is false if there is nothing to correct.
 */
export function waitForOperator(operator: NumaOperator, differsFromSpec: boolean): Verdict | undefined {
  const { generation, annotations } = operator.metadata;
  const [available, degraded, progressing] = ['Available', 'Degraded', 'Progressing'].map((type) => {
    const condition = conditionOf(operator, type);
    return condition?.status === 'True' ? condition : undefined;
  });
  if (available && !differsFromSpec) return undefined;
  // A paused operator leaves its DaemonSets with their old settings too, so the old status still describes them.
  if (annotations[PAUSE_RECONCILIATION] === 'enabled')
    return notReady(`is paused by the annotation ${PAUSE_RECONCILIATION}`);

  if (available) {
    // Releases up to 4.17 never set this field, so there is no wait when it is absent.
    const isBehind = !!available.observedGeneration && available.observedGeneration !== generation;
    return isBehind
      ? notReadyForLong(
          `has not yet processed generation ${generation} of the NUMAResourcesOperator`,
          `generation ${generation}`,
        )
      : undefined;
  }
  if (degraded) return notReadyForLong(`is Degraded (${reasonOf(degraded)})`, 'Degraded', degraded.lastTransitionTime);
  // The operator is Progressing for as long as a pool or a DaemonSet rolls out, so that wait has no deadline.
  if (progressing) return notReady(`is Progressing (${reasonOf(progressing)})`);
  return notReadyForLong('is not Available', 'Available');
}

function reasonOf({ message, reason }: NumaCondition): string {
  return quoted(message || (reason ?? ''));
}

function notReady(state: string): Verdict {
  return verdict(
    'OperatorNotReady',
    `The NUMA operator ${state}. Poolwarden does not correct the operator's status while this lasts.`,
  );
}

function notReadyForLong(state: string, about: string, since?: string | null): Verdict {
  const overdue = verdict('OperatorStuck', words.operatorStuck(state));
  return withDeadline(notReady(state), { about, since: since ?? undefined, overdue });
}

/**
 * The pool that the operator is waiting for. Old releases do not name it, but stop at the first that is not updated.
 */
export function awaitedPool(operator: NumaOperator, pools: Pool[]): Pool | undefined {
  const progressing = conditionOf(operator, 'Progressing');
  if (progressing?.status !== 'True') return undefined;
  if (progressing.message) return pools.find((pool) => nameOf(pool) === progressingOn(operator));
  return pools.find((pool) => pool.spec.paused && !isTrue(pool.status.conditions, 'Updated'));
}
