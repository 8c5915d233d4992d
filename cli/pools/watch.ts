import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE_MS } from '../../shared/clock.ts';
import { hasReason } from '../../shared/errors.ts';
import { RolloutProgress } from '../../shared/pools/rollout-progress.ts';
import type { ErrorReason } from '../../shared/reasons.ts';
import { warn } from '../output/warn.ts';
import { poolsJson } from './json.ts';
import type { Look, PoolsReport } from './looks.ts';

const LEAST_PAUSE_MS = 2000;
/** Reading a large cluster is expensive, so the pause is this many times as long as the last reading took. */
const PAUSE_PER_LOOK = 4;
/** The API server of a single node is away while that node reboots. */
const LONGEST_OUTAGE_MS = 30 * MINUTE_MS;
const TEMPORARY_ERRORS: ErrorReason[] = ['ApiUnreachable', 'ApiError'];

/** Shows each new report until no pool is under way, or one has stalled. It returns the last. */
export async function watch(
  look: Look,
  show: (report: PoolsReport) => void,
  pause: (ms: number) => Promise<unknown> = sleep,
): Promise<PoolsReport> {
  const progress = new RolloutProgress();
  let shown: string | undefined;
  let outageMs = 0;
  for (;;) {
    const startedAt = performance.now();
    const report = await look().catch((error: unknown) => {
      if (!shown || !hasReason(error, ...TEMPORARY_ERRORS) || outageMs >= LONGEST_OUTAGE_MS) throw error;
      if (outageMs === 0) warn(`${error.message} Poolwarden will keep trying for up to 30 minutes.`);
    });
    const tookMs = performance.now() - startedAt;
    const pauseMs = Math.max(LEAST_PAUSE_MS, report?.errors.length === 0 ? tookMs * PAUSE_PER_LOOK : 0);
    const isOutage =
      report?.errors.some(({ context, reason }) => progress.follows(context) && TEMPORARY_ERRORS.includes(reason)) ??
      true;
    outageMs = isOutage ? outageMs + tookMs + pauseMs : 0;

    if (report) {
      const json = JSON.stringify(poolsJson(report));
      if (json !== shown) show(report);
      shown = json;
      const state = progress.after(report.pools, tookMs + pauseMs, isOutage);
      const awaitsCluster = isOutage && outageMs < LONGEST_OUTAGE_MS;
      if (state === 'stalled' || (state === 'at rest' && !awaitsCluster)) return report;
    }
    await pause(pauseMs);
  }
}
