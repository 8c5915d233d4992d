import * as z from 'zod';
import { HOLD_OPT_IN, ROLLOUT } from '../../annotations.ts';
import { parseJson } from '../../data.ts';
import { noWrites, type Plan } from '../../engine/plan.ts';
import { whyUnreadable } from '../../engine/switches.ts';
import { commonVerdict, commonVerdictOf, withNote } from '../../engine/verdict.ts';
import { type PausePlan, planPause } from '../../rollouts/pause/plan-pause.ts';
import { sriovReasons } from '../../rollouts/pause/sriov.ts';
import { describeForecast } from '../../rollouts/sentence.ts';
import { isGuarded } from '../../rollouts/window/settings.ts';
import { currentVerdict, describeUnrendered } from './current-verdict.ts';
import { imageHold, whenWritesAreOff, whyHoldDoesNothing } from './hold.ts';
import type { Snapshot } from './observe.ts';
import { poolWrite } from './pool-write.ts';
import { verdict } from './reasons.ts';

const storedForecast = z.object({ from: z.string(), to: z.string() });

export function plan(snapshot: Snapshot): Plan {
  const { pool, change } = snapshot;
  const unreadable = whyUnreadable(snapshot.subject, HOLD_OPT_IN);
  if (unreadable) return noWrites(withNote(unreadable, whenWritesAreOff(snapshot)?.message));
  if (snapshot.gap) return noWrites(withNote(commonVerdictOf(snapshot.gap), describeUnrendered(snapshot)));

  const forecast = change?.forecast;
  const notes = [describeUnrendered(snapshot), whyHoldDoesNothing(snapshot)].filter(Boolean).join(' ');
  const sentence = change ? describeForecast(pool, change.pending, change) : '';
  const { change: pause, stranded } = planHold(snapshot);
  const current = withNote(
    stranded ? verdict(stranded.reason, stranded.message) : currentVerdict(snapshot, forecast, sentence),
    notes,
  );
  // The files lack something that a function in the cluster would see. That function would know the cost, so the
  // annotation that it would write cannot be shown.
  if (change?.gap && forecast?.reboot === null) {
    return noWrites(current.outcome === 'blocked' ? current : withNote(commonVerdict('NotCollected', sentence), notes));
  }

  const stored = pool.metadata.annotations[ROLLOUT] ?? null;
  const wanted = forecast ? JSON.stringify(forecast) : isStillValid(stored, snapshot) ? stored : null;
  if (wanted === stored && !pause) return noWrites(current);

  const news = forecast
    ? withNote(verdict('ForecastUpdated', sentence), notes)
    : verdict(
        'ForecastRemoved',
        `The forecast in the annotation ${ROLLOUT} is out of date, so Poolwarden removes it. ${current.message}`,
      );
  const why = pause ? verdict(pause.reason, `${pause.message} ${sentence} ${notes}`.trim()) : news;
  return { steps: [poolWrite(snapshot, pause?.patch, { [ROLLOUT]: wanted }, why)], verdict: current };
}

/** On a pool with a window, the rule `window` decides the pause, for the image too. */
function planHold(snapshot: Snapshot): PausePlan {
  const { pool, target } = snapshot;
  return isGuarded(pool) ? {} : planPause(pool, target, [imageHold(snapshot), ...sriovReasons(pool)]);
}

/** A stored forecast stays valid for the same two rendered configs, even if one of them has since been deleted. */
function isStillValid(stored: string | null, { pool, missingConfig }: Snapshot): boolean {
  const { data } = storedForecast.safeParse(parseJson(stored ?? ''));
  return !!missingConfig && data?.from === pool.status.configuration.name && data.to === pool.spec.configuration.name;
}
