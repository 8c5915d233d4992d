import { MINUTE_MS } from '../../clock.ts';
import type { Cost } from '../cost.ts';
import { durationMsOf, legOf, type PoolHistory } from './format.ts';

/** The median time of a pool's past node updates of this cost, rounded up to a minute. Undefined if there are none. */
export function usualPace(
  history: PoolHistory | undefined,
  cost: Cost,
): { minutesPerNode: number; samples: number } | undefined {
  const durations = (history?.rollouts ?? [])
    .flatMap((rollout) => rollout.nodes.filter((node) => legOf(rollout, node)?.cost === cost))
    .flatMap((node) => durationMsOf(node) ?? [])
    .sort((a, b) => a - b);
  const low = durations[Math.floor((durations.length - 1) / 2)];
  const high = durations[Math.floor(durations.length / 2)];
  if (low === undefined || high === undefined || cost === 'unknown') return undefined;
  return { minutesPerNode: Math.max(Math.ceil((low + high) / 2 / MINUTE_MS), 1), samples: durations.length };
}
