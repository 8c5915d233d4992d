import { noWrites, type Plan, withWrites } from '../../engine/plan.ts';
import type { Verdict } from '../../engine/verdict.ts';
import { isTrue, nameOf } from '../../openshift/meta.ts';
import {
  conditionOf,
  groupsByPool,
  type NumaOperator,
  operatorReleaseOf,
  progressingOn,
} from '../../openshift/numa.ts';
import type { Pool } from '../../openshift/pools.ts';
import { clip, listed } from '../../text.ts';
import { correctConfigs } from './configs.ts';
import type { Snapshot } from './observe.ts';
import { keepPausedCondition } from './paused-condition.ts';
import { verdict } from './reasons.ts';

export function plan({ operator, pools }: Snapshot, now: Date): Plan {
  const groups = groupsByPool(operator, pools);
  const ours = pools.filter((pool) => groups.has(nameOf(pool)));
  const paused = ours
    .filter((pool) => pool.spec.paused)
    .map(nameOf)
    .sort();
  const unready = whyNotReady(operator);
  const correction = correctConfigs(operator, groups);
  const standing = describe(operator, ours, paused, unready, correction !== undefined);

  // Until the operator has written a status, nothing shows whether it keeps the condition itself.
  const condition =
    operator.status.conditions.length > 0 ? keepPausedCondition(operator, paused, standing, now) : undefined;
  const [first, ...others] = [unready ? undefined : correction, condition].filter((step) => step !== undefined);
  return first ? withWrites(first, ...others) : noWrites(standing);
}

function whyNotReady(operator: NumaOperator): string | undefined {
  const available = conditionOf(operator, 'Available');
  if (available?.status !== 'True') {
    const state = ['Degraded', 'Progressing']
      .map((type) => conditionOf(operator, type))
      .find((entry) => entry?.status === 'True');
    return state ? `is ${state.type} (${clip(state.message || (state.reason ?? ''), 300)})` : 'is not Available';
  }
  // Up to 4.15 the conditions never show a new generation: that is the very bug.
  const { generation } = operator.metadata;
  const isBehind = operatorReleaseOf(operator) !== 'to 4.15' && available.observedGeneration !== generation;
  return isBehind ? `has not yet observed generation ${generation}` : undefined;
}

/** Old releases do not say what they wait for, but stop at the first pool that is not updated. */
function awaitedPool(operator: NumaOperator, pools: Pool[]): Pool | undefined {
  const progressing = conditionOf(operator, 'Progressing');
  if (progressing?.status !== 'True') return undefined;
  if (progressing.message) return pools.find((pool) => nameOf(pool) === progressingOn(operator));
  return pools.find((pool) => pool.spec.paused && !isTrue(pool.status.conditions, 'Updated'));
}

function describe(
  operator: NumaOperator,
  pools: Pool[],
  paused: string[],
  unready: string | undefined,
  isStale: boolean,
): Verdict {
  const naming = paused.length > 0 ? ` Paused: ${listed(paused, 50)}.` : '';
  const awaited = awaitedPool(operator, pools);
  if (awaited?.status.machineCount === 0) {
    return verdict(
      'ProgressingOnEmptyPool',
      `The operator is Progressing on pool ${nameOf(awaited)}, which has no nodes to wait for.${naming}`,
    );
  }
  if (awaited?.spec.paused && !isStale) {
    const problem = `The operator stays Progressing, and does nothing for any pool, until pool ${nameOf(awaited)} is unpaused and updated.`;
    return verdict('ProgressingOnPausedPool', problem + naming);
  }
  if (unready)
    return verdict('OperatorNotReady', `The NUMA operator ${unready}, so its status is left to it.${naming}`);
  return verdict(paused.length > 0 ? 'PoolsPaused' : 'StatusCurrent', `The status agrees with the spec.${naming}`);
}
