import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, PoolwardenError } from '../../shared/errors.ts';
import { RolloutProgress } from '../../shared/pools/outlook/judge.ts';
import { warn } from '../output/terminal.ts';
import { poolsJson } from './json.ts';
import type { Look, PoolsReport } from './looks.ts';
import { Patience } from './patience.ts';

const LEAST_PAUSE_MS = 2000;
/** Reading a large cluster is expensive, so the pause is this many times as long as the last reading took. */
const PAUSE_PER_LOOK = 4;

/** Shows each new report until no pool is under way, or one has stalled. It returns the last. */
export async function watch(
  look: Look,
  show: (report: PoolsReport) => void,
  pause: (ms: number) => Promise<unknown> = sleep,
): Promise<PoolsReport> {
  const progress = new RolloutProgress();
  const patience = new Patience();
  let shown: string | undefined;
  for (;;) {
    const startedAt = performance.now();
    const report = await look().catch((error: unknown) => {
      const isFirst = !patience.isInUse;
      const minutes =
        shown && error instanceof PoolwardenError && patience.bear([error.reason], startedAt, LEAST_PAUSE_MS);
      if (!minutes) throw error;
      if (isFirst) warn(`${messageOf(error)} Poolwarden will keep trying for up to ${minutes} minutes.`);
    });
    if (!report) {
      await pause(LEAST_PAUSE_MS);
      continue;
    }
    const tookMs = performance.now() - startedAt;
    const pauseMs = Math.max(LEAST_PAUSE_MS, report.errors.length === 0 ? tookMs * PAUSE_PER_LOOK : 0);
    const isDoubtful = progress.doubts(
      report.pools,
      report.errors.map(({ context }) => context),
    );
    const reasons = report.errors.filter(({ context }) => progress.follows(context)).map(({ reason }) => reason);
    const mayPass = !!patience.bear(isDoubtful ? [...reasons, 'Forbidden'] : reasons, startedAt, pauseMs);

    if (!(isDoubtful && mayPass)) {
      const json = JSON.stringify(poolsJson(report));
      if (json !== shown) show(report);
      shown = json;
      const state = progress.after(report.pools, tookMs + pauseMs, mayPass);
      if (state === 'stalled' || (state === 'at rest' && !mayPass)) return report;
    }
    await pause(pauseMs);
  }
}
