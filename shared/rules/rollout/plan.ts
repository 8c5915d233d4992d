import * as z from 'zod';
import { HOLD_OPT_IN, ROLLOUT } from '../../annotations.ts';
import { parseJson } from '../../data.ts';
import { noWrites, type Plan } from '../../engine/plan.ts';
import { whyUnreadable } from '../../engine/switches.ts';
import { type Verdict, withDeadline, withNote } from '../../engine/verdict.ts';
import { MCO } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import { type Forecast, forecastOf } from '../../rollouts/forecast.ts';
import type { ImageState } from '../../rollouts/image.ts';
import { describeForecast } from '../../rollouts/sentence.ts';
import { clip, shellWord } from '../../text.ts';
import { planHold, whyHoldDoesNothing } from './hold.ts';
import { whenWritesAreOff } from './marker.ts';
import type { Snapshot } from './observe.ts';
import { poolWrite } from './pool-write.ts';
import { verdict } from './reasons.ts';

const storedForecast = z.object({ from: z.string(), to: z.string() });

export function plan(snapshot: Snapshot): Plan {
  const { pool, image, pending } = snapshot;
  const unreadable = whyUnreadable(snapshot.subject, HOLD_OPT_IN);
  if (unreadable) return noWrites(withNote(unreadable, whenWritesAreOff(snapshot)?.message));
  const { forecast, because = [] } = pending ? forecastOf(pending, image) : {};
  const sentence = pending && forecast ? describeForecast(pool, pending, forecast, because) : '';
  const hold = planHold(snapshot);
  const current = withNote(hold.blocked ?? standing(snapshot, forecast, sentence), whyHoldDoesNothing(snapshot));

  const stored = pool.metadata.annotations[ROLLOUT] ?? null;
  const wanted = forecast ? JSON.stringify(forecast) : stillHolds(stored, snapshot) ? stored : null;
  if (wanted === stored && !hold.why) return noWrites(current);

  const news = forecast
    ? withNote(verdict('ForecastUpdated', sentence), whyHoldDoesNothing(snapshot))
    : verdict('ForecastRemoved', `The forecast is out of date, and goes. ${current.message}`);
  const why = hold.why ? { ...hold.why, message: `${hold.why.message} ${sentence}`.trim() } : news;
  return { steps: [poolWrite(pool, hold, wanted === stored ? undefined : wanted, why)], verdict: current };
}

/** A config that has since been pruned does not make the forecast for it wrong. */
function stillHolds(stored: string | null, { pool, missingConfig }: Snapshot): boolean {
  const { data } = storedForecast.safeParse(parseJson(stored ?? ''));
  return !!missingConfig && data?.from === pool.status.configuration.name && data.to === pool.spec.configuration.name;
}

function standing(snapshot: Snapshot, forecast: Forecast | undefined, sentence: string): Verdict {
  const { pool, image, missingConfig } = snapshot;
  if (forecast?.unreconcilable) return verdict('Unreconcilable', sentence);
  const trouble = image && buildTrouble(image, pool.spec.paused, sentence);
  if (trouble) return trouble;
  if (missingConfig) {
    const problem = `MachineConfig ${missingConfig} does not exist, so what the change will cost is unknown.`;
    const cure =
      'This has lasted over 15 minutes. A node cannot update from or to a config that does not exist: check the conditions of the pool.';
    return withDeadline(verdict('RenderedConfigMissing', problem), {
      about: missingConfig,
      overdue: verdict('RenderedConfigOverdue', `${problem} ${cure}`),
    });
  }
  if (!forecast)
    return verdict(whyHoldDoesNothing(snapshot) ? 'HoldNotPossible' : 'NothingPending', 'No change is pending.');
  return verdict(forecast.ready ? 'ChangePending' : 'AwaitingImage', sentence);
}

function buildTrouble(
  { build, osConfig, missingBuild, waitingFor }: ImageState,
  isPaused: boolean,
  sentence: string,
): Verdict | undefined {
  const rebuild = `oc annotate machineosconfig ${shellWord(nameOf(osConfig))} ${MCO}/rebuild=`;
  const cure = `${isPaused ? 'The pool stays paused. ' : ''}To build again: ${rebuild}`;
  if (missingBuild && build?.state !== 'Failed') {
    return verdict(
      'BuildMissing',
      `MachineOSConfig ${nameOf(osConfig)} calls ${missingBuild} its current build, but there is no such build. ${cure}`,
    );
  }
  if (build?.state === 'Succeeded' && waitingFor) {
    const problem = `Build ${nameOf(build)} succeeded over 15 minutes ago, but MachineOSConfig ${nameOf(osConfig)} does not name its image, so no node can get it.`;
    const overdue = verdict('ImageNotNamed', `${problem} ${cure}`);
    return withDeadline(verdict('AwaitingImage', sentence), { about: `image of ${nameOf(build)}`, overdue });
  }
  if (build?.state !== 'Failed' && build?.state !== 'Interrupted') return undefined;
  const failed = verdict(
    'BuildFailed',
    `Build ${nameOf(build)} ended as ${build.state} (${clip(build.message, 300) || 'no message'}). ${cure}`,
  );
  if (build.state === 'Failed') return failed;
  // The operator may start another by itself.
  return withDeadline(verdict('AwaitingImage', sentence), { about: nameOf(build), overdue: failed });
}
