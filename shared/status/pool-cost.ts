import * as z from 'zod';
import { ROLLOUT } from '../annotations.ts';
import { parseJson } from '../data.ts';
import { whyIgnored } from '../engine/switches.ts';
import { commonReasons } from '../engine/verdict.ts';
import { nameOf } from '../openshift/meta.ts';
import { isUpdated, type Pool, Pools } from '../openshift/pools.ts';
import { rollout } from '../rules/rollout/index.ts';
import type { reasons } from '../rules/rollout/reasons.ts';
import type { Status } from './status.ts';

/** Public, as the values of a label. `none` means that no change is pending. */
export type PendingCost = 'none' | 'no-drain' | 'drain' | 'reboot' | 'unreconcilable' | 'unknown';

const storedForecast = z.object({
  from: z.string(),
  to: z.string(),
  drain: z.boolean().nullable(),
  reboot: z.boolean().nullable(),
  unreconcilable: z.boolean().optional(),
});

/**
 * Reads the cost from the pool's forecast annotation. If the rule `rollout` is not keeping that annotation up to date,
 * the cost is unknown, whether or not the pool has one.
 */
export function pendingCost(pool: Pool, { functions, results }: Status): PendingCost {
  const isSwept = functions.some(
    (fn) => fn.rules.includes(rollout.name) && fn.hasTimer && fn.lastSweep && !fn.overdue && !fn.failure,
  );
  const finding = results.find(({ rule, key }) => rule === rollout.name && key === nameOf(pool));
  const wasNotWritten = finding && (finding.outcome === 'planned' || finding.reason in commonReasons);
  if (!isSwept || wasNotWritten || whyIgnored({ resource: Pools, object: pool })) return 'unknown';

  const stored = pool.metadata.annotations[ROLLOUT];
  if (stored === undefined) {
    const hasNoOpenFinding =
      !finding ||
      finding.outcome === 'changed' ||
      finding.reason === ('HoldNotPossible' satisfies keyof typeof reasons);
    return hasNoOpenFinding && isUpdated(pool) ? 'none' : 'unknown';
  }
  const forecast = storedForecast.safeParse(parseJson(stored)).data;
  if (forecast?.from !== pool.status.configuration.name || forecast.to !== pool.spec.configuration.name)
    return 'unknown';
  if (forecast.unreconcilable) return 'unreconcilable';
  if (forecast.reboot) return 'reboot';
  if (forecast.reboot === null || forecast.drain === null) return 'unknown';
  return forecast.drain ? 'drain' : 'no-drain';
}
