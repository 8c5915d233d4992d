import { MINUTE_MS } from '../../clock.ts';
import { PoolwardenError } from '../../errors.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { costOf } from '../../rollouts/cost.ts';
import type { Health } from '../../rollouts/health.ts';
import { usualPace } from '../../rollouts/history/pace.ts';
import { openingsAfter } from '../../rollouts/window/calendar.ts';
import { settingsOf } from '../../rollouts/window/settings.ts';
import type { Outlook } from './outlook.ts';
import type { OutlookOptions } from './read-outlook.ts';

type Duration = Pick<Outlook, 'minutes' | 'pace' | 'windowsNeeded'>;

export const NO_DURATION: Duration = { minutes: null, pace: null, windowsNeeded: null };

/** How long a rollout of so many batches takes. `needsOpenings` is false if the change does not wait for a window. */
export async function readDuration(
  { pool, rollout }: Health,
  batches: number,
  { minutesPerNode, historyOf, at }: OutlookOptions & { at: Date },
  needsOpenings: boolean,
): Promise<Duration> {
  const forecast = rollout instanceof PoolwardenError ? undefined : rollout.change?.forecast;
  const pace = minutesPerNode
    ? { minutesPerNode, samples: null }
    : forecast && usualPace(await historyOf?.(nameOf(pool)), costOf(forecast));
  if (!pace) return NO_DURATION;
  const windowsNeeded = needsOpenings ? countOpenings(pool, batches, pace.minutesPerNode * MINUTE_MS, at) : null;
  return { minutes: batches * pace.minutesPerNode, pace, windowsNeeded };
}

/** A batch may start until the last moment of an opening. Null if the planned openings are not enough. */
function countOpenings(pool: Pool, batches: number, batchMs: number, at: Date): number | null {
  const { calendar } = settingsOf(pool);
  // Most rollouts need few openings, and looking far ahead is slow.
  for (const most of [3, batches]) {
    let left = batches;
    for (const [index, { start, end }] of openingsAfter(calendar, at.getTime(), most).entries()) {
      left -= Math.ceil((end - start) / batchMs);
      if (left <= 0) return index + 1;
    }
  }
  return null;
}
