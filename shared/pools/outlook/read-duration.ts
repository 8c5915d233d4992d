import { MINUTE_MS } from '../../clock.ts';
import type { Decision } from '../../gates/decision.ts';
import type { Calendar } from '../../gates/window/calendar.ts';
import { openingsAfter } from '../../gates/window/calendar.ts';
import { nameOf } from '../../openshift/meta.ts';
import { costOf } from '../../rollouts/cost.ts';
import { usualPace } from '../../rollouts/history/pace.ts';
import type { Outlook, OutlookOptions } from './outlook.ts';

type Duration = Pick<Outlook, 'minutes' | 'pace' | 'windowsNeeded'>;

export const NO_DURATION: Duration = { minutes: null, pace: null, windowsNeeded: null };

/** How long a rollout of so many batches takes. */
export async function readDuration(
  { facts: { pool, change, work }, window }: Decision,
  batches: number,
  { minutesPerNode, historyOf, at }: OutlookOptions & { at: Date },
): Promise<Duration> {
  const forecast = change?.forecast;
  const pace = minutesPerNode
    ? { minutesPerNode, samples: null }
    : forecast && usualPace(await historyOf?.(nameOf(pool)), costOf(forecast));
  if (!pace) return NO_DURATION;
  const needsOpenings = window && !window.awaitsPerson && (work === 'disruptive' || window.holdsAll);
  const batchMs = pace.minutesPerNode * MINUTE_MS;
  const windowsNeeded = needsOpenings ? countOpenings(window.calendar, batches, batchMs, at) : null;
  return { minutes: batches * pace.minutesPerNode, pace, windowsNeeded };
}

/** A batch may start until the last moment of an opening. Null if the planned openings are not enough. */
function countOpenings(calendar: Calendar, batches: number, batchMs: number, at: Date): number | null {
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
