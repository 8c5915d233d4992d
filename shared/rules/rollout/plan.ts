import * as z from 'zod';
import { HOLD_OPT_IN, ROLLOUT } from '../../annotations.ts';
import { parseJson } from '../../data.ts';
import { noWrites, type Plan } from '../../engine/plan.ts';
import { whyUnreadable } from '../../engine/switches.ts';
import { commonVerdict, verdictOf, withNote } from '../../engine/verdict.ts';
import { describeForecast } from '../../rollouts/sentence.ts';
import { planHold, whyHoldDoesNothing } from './hold.ts';
import { whenWritesAreOff } from './marker.ts';
import type { Snapshot } from './observe.ts';
import { poolWrite } from './pool-write.ts';
import { verdict } from './reasons.ts';
import { describeUnrendered, standing } from './standing.ts';

const storedForecast = z.object({ from: z.string(), to: z.string() });

export function plan(snapshot: Snapshot): Plan {
  const { pool, change } = snapshot;
  const unreadable = whyUnreadable(snapshot.subject, HOLD_OPT_IN);
  if (unreadable) return noWrites(withNote(unreadable, whenWritesAreOff(snapshot)?.message));
  if (snapshot.gap) return noWrites(withNote(verdictOf(snapshot.gap), describeUnrendered(snapshot)));

  const forecast = change?.forecast;
  const notes = [describeUnrendered(snapshot), whyHoldDoesNothing(snapshot)].filter(Boolean).join(' ');
  const sentence = change ? describeForecast(pool, change.pending, change) : '';
  const hold = planHold(snapshot);
  const current = withNote(hold.blocked ?? standing(snapshot, forecast, sentence), notes);
  // In the cluster the cost is known, so what a function would write there cannot be shown.
  if (change?.gap && forecast?.reboot === null) {
    return noWrites(current.outcome === 'blocked' ? current : withNote(commonVerdict('NotCollected', sentence), notes));
  }

  const stored = pool.metadata.annotations[ROLLOUT] ?? null;
  const wanted = forecast ? JSON.stringify(forecast) : stillHolds(stored, snapshot) ? stored : null;
  if (wanted === stored && !hold.why) return noWrites(current);

  const news = forecast
    ? withNote(verdict('ForecastUpdated', sentence), notes)
    : verdict('ForecastRemoved', `The forecast is out of date, and goes. ${current.message}`);
  const why = hold.why ? { ...hold.why, message: `${hold.why.message} ${sentence} ${notes}`.trim() } : news;
  return { steps: [poolWrite(pool, hold, wanted === stored ? undefined : wanted, why)], verdict: current };
}

/** A config that has since been pruned does not make the forecast for it wrong. */
function stillHolds(stored: string | null, { pool, missingConfig }: Snapshot): boolean {
  const { data } = storedForecast.safeParse(parseJson(stored ?? ''));
  return !!missingConfig && data?.from === pool.status.configuration.name && data.to === pool.spec.configuration.name;
}
