import * as z from 'zod';
import { ROLLOUT } from '../../shared/annotations.ts';
import { parseJson } from '../../shared/data.ts';
import { whyIgnored } from '../../shared/engine/switches.ts';
import { commonReasons } from '../../shared/engine/verdict.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { isUpdated, type Pool, Pools } from '../../shared/openshift/pools.ts';
import { rollout } from '../../shared/rules/rollout/index.ts';
import type { Status } from '../status/status.ts';

/** Public, as the values of a label. `none` means that no change is pending. */
export type Cost = 'none' | 'no-drain' | 'drain' | 'reboot' | 'unreconcilable' | 'unknown';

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
export function pendingCost(pool: Pool, { functions, results }: Status): Cost {
  const isSwept = functions.some(
    (fn) => fn.rules.includes(rollout.name) && fn.hasTimer && fn.lastSweep && !fn.overdue && !fn.failure,
  );
  const finding = results.find(({ rule, key }) => rule === rollout.name && key === nameOf(pool));
  const wasNotWritten = finding && (finding.outcome === 'planned' || finding.reason in commonReasons);
  if (!isSwept || wasNotWritten || whyIgnored({ resource: Pools, object: pool })) return 'unknown';

  const stored = pool.metadata.annotations[ROLLOUT];
  if (stored === undefined) {
    const hasNoOpenFinding = !finding || finding.outcome === 'changed' || finding.reason === 'HoldNotPossible';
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
