import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE_MS } from '../../shared/clock.ts';
import { DEADLINE_MS } from '../../shared/engine/verdict.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { warn } from '../output/warn.ts';
import { awaitsRender, type Outlook } from './outlook.ts';
import type { Look, PoolsReport } from './read-pools.ts';

const LEAST_PAUSE_MS = 2000;
/** Reading a large cluster is expensive, so the pause is this many times as long as the last reading took. */
const PAUSE_PER_LOOK = 4;
/**
 * After one node finishes and before the next starts, a healthy pool can briefly have no node that is able to update.
 */
const LOOKS_WITHOUT_CAPACITY = 5;
/** The API server of a single node is away while that node reboots. */
const LONGEST_OUTAGE_MS = 30 * MINUTE_MS;
const TEMPORARY_ERRORS = ['ApiUnreachable', 'ApiError'];

/** Whether the pool will change without anyone's help. A pause made by Poolwarden ends when the image is ready. */
function isUnderWay({ state, warnings }: Outlook): boolean {
  return state === 'updating' || warnings.some(({ reason }) => ['PoolHeld', 'StillUpdating'].includes(reason));
}

/** Shows each new report until no pool is under way, or one has stalled. It returns the last. */
export async function watch(
  look: Look,
  show: (report: PoolsReport) => void,
  pause: (ms: number) => Promise<unknown> = sleep,
): Promise<PoolsReport> {
  let shown = undefined as PoolsReport | undefined;
  let looksStalled = 0;
  let outageMs = 0;
  let renderWaitMs = 0;
  let followed = new Set<string | null>();
  for (;;) {
    const startedAt = performance.now();
    const report = await look().catch((error: unknown) => {
      const isTemporary = error instanceof PoolwardenError && TEMPORARY_ERRORS.includes(error.reason);
      if (!shown || !isTemporary || outageMs >= LONGEST_OUTAGE_MS) throw error;
      if (outageMs === 0) warn(`${error.message} Poolwarden will keep trying for up to 30 minutes.`);
    });
    const tookMs = performance.now() - startedAt;
    const pauseMs = Math.max(LEAST_PAUSE_MS, report?.errors.length === 0 ? tookMs * PAUSE_PER_LOOK : 0);
    const isOutage =
      !report ||
      report.errors.some(({ context, reason }) => followed.has(context) && TEMPORARY_ERRORS.includes(reason));
    outageMs = isOutage ? outageMs + tookMs + pauseMs : 0;
    if (report) {
      if (JSON.stringify(report) !== JSON.stringify(shown)) show(report);
      shown = report;
      const blockers = report.pools.flatMap((pool) => pool.blockers);
      renderWaitMs = report.pools.some(awaitsRender) ? renderWaitMs + tookMs + pauseMs : 0;
      const goesOn = (pool: Outlook): boolean => isUnderWay(pool) || (awaitsRender(pool) && renderWaitMs < DEADLINE_MS);
      const underWay = report.pools.filter(goesOn).map(({ context }) => context);
      followed = new Set([...(isOutage ? followed : []), ...underWay]);
      looksStalled = blockers.length > 0 ? looksStalled + 1 : 0;
      if (blockers.some(({ reason }) => reason !== 'NoCapacity') || looksStalled >= LOOKS_WITHOUT_CAPACITY)
        return report;
      if (blockers.length + underWay.length === 0 && (!isOutage || outageMs >= LONGEST_OUTAGE_MS)) return report;
    }
    await pause(pauseMs);
  }
}
