import * as z from 'zod';
import { HOLD_OPT_IN, ROLLOUT } from '../../annotations.ts';
import { parseJson } from '../../data.ts';
import { CLEAN, cleanupVerdict } from '../../engine/cleanup.ts';
import { whyUnreadable } from '../../engine/conclude.ts';
import { noWrites, type Plan, planOf } from '../../engine/plan.ts';
import { commonVerdict, commonVerdictOf, type Verdict, withNote } from '../../engine/verdict.ts';
import { type Decision, decide, decideAtCleanup, keeperOf, patchOf } from '../../gates/decision.ts';
import { type Facts, factsOf } from '../../gates/facts.ts';
import { type Stranded, whyStranded } from '../../gates/pause.ts';
import { heldByPerson, isStopped } from '../../gates/stop.ts';
import { describePauseChange, describeStranded } from '../../gates/words.ts';
import type { MachineConfig } from '../../openshift/machine-configs.ts';
import type { Pool } from '../../openshift/pools.ts';
import type { Rollout } from '../../rollouts/health.ts';
import { describeForecast } from '../../rollouts/sentence.ts';
import { joinSentences } from '../../text.ts';
import { poolWrite, stoppedVerdict } from '../pool-write.ts';
import type { Snapshot } from './observe.ts';
import { currentVerdict, describeUnrendered, verdict, whyHoldDoesNothing } from './verdicts.ts';

const storedForecast = z.object({ from: z.string(), to: z.string() });

export function plan(snapshot: Snapshot, now: Date): Plan {
  const { pool, target, change } = snapshot;
  const unreadable = whyUnreadable(snapshot.subject, HOLD_OPT_IN);
  if (unreadable) return noWrites(withNote(unreadable, whenWritesAreOff(snapshot)?.message));
  if (snapshot.gap) return noWrites(withNote(commonVerdictOf(snapshot.gap), describeUnrendered(snapshot)));

  const forecast = change?.forecast;
  const notes = joinSentences(describeUnrendered(snapshot), whyHoldDoesNothing(pool));
  const decision = ownPartOf(decide(factsFor(snapshot, target), now));
  const sentence = change ? describeForecast(pool, change, decision.facts.waiting.count, heldByPerson(pool)) : '';
  const current =
    ownStop(pool) ?? withNote(strandedVerdict(decision) ?? currentVerdict(snapshot, forecast, sentence), notes);
  // The files lack something that a function in the cluster would see. That function would know the cost, so the
  // annotation that it would write cannot be shown.
  if (change?.gap && forecast?.reboot === null) {
    return noWrites(current.outcome === 'blocked' ? current : withNote(commonVerdict('NotCollected', sentence), notes));
  }

  const stored = pool.metadata.annotations[ROLLOUT] ?? null;
  const wanted = forecast ? JSON.stringify(forecast) : isStillValid(stored, snapshot) ? stored : null;
  const pause = describePauseChange(decision);
  const news = forecast
    ? withNote(verdict('ForecastUpdated', sentence), notes)
    : verdict(
        'ForecastRemoved',
        `The forecast in the annotation ${ROLLOUT} is out of date, so Poolwarden removes it. ${current.message}`,
      );
  const why = pause
    ? verdict(pause.reason, joinSentences(pause.message, sentence, notes, ownStop(pool)?.message))
    : withNote(news, ownStop(pool)?.message);
  return planOf(poolWrite(snapshot, patchOf(decision, { [ROLLOUT]: wanted }), why), current);
}

/** This rule writes only for pools without a window, so it need not read the guard. */
function factsFor(rollout: Rollout, target: MachineConfig | undefined): Facts {
  return factsOf(rollout, target ?? null, undefined);
}

function ownStop(pool: Pool): Verdict | undefined {
  return keeperOf(pool) === 'rollout' ? stoppedVerdict(pool) : undefined;
}

function ownPartOf(decision: Decision): Decision {
  if (decision.keeper === 'rollout') return { ...decision, annotations: {} };
  return { ...decision, annotations: {}, pause: undefined, stranded: undefined };
}

function strandedVerdict({
  facts,
  stranded,
}: {
  facts: Pick<Facts, 'pool' | 'release'>;
  stranded?: Stranded;
}): Verdict | undefined {
  const words = stranded && describeStranded(facts, stranded);
  return words && verdict(words.reason, words.message);
}

export function whenWritesAreOff({ pool }: { pool: Pool }): Verdict | undefined {
  if (isStopped(pool)) return ownStop(pool);
  const facts = { pool, release: undefined };
  return strandedVerdict({ facts, stranded: whyStranded(facts, false) });
}

/** After an uninstall, nothing would end a wait for an image, so the pause ends now. */
export function planCleanup(pool: Pool, target: MachineConfig | undefined, now: Date): Plan {
  const decision = ownPartOf(decideAtCleanup(factsFor({ pool, image: undefined }, target), now));
  const ofPause = decision.pause?.action === 'begin' && 'Poolwarden pauses the pool, because it is stopped.';
  const why = cleanupVerdict(
    'Removed',
    decision.pause?.action === 'end'
      ? 'Poolwarden paused this pool, and now unpauses it. A pending rollout may start.'
      : ofPause || 'Poolwarden wrote these annotations. It removes them, because nothing would keep them up to date.',
  );
  const step = poolWrite({ pool, nodes: [] }, patchOf(decision, { [ROLLOUT]: null }), why);
  return planOf(step, ownStop(pool) ?? strandedVerdict(decision) ?? CLEAN.verdict);
}

/** A stored forecast stays valid for the same two rendered configs, even if one of them has since been deleted. */
function isStillValid(stored: string | null, { pool, missingConfig }: Snapshot): boolean {
  const { data } = storedForecast.safeParse(parseJson(stored ?? ''));
  return !!missingConfig && data?.from === pool.status.configuration.name && data.to === pool.spec.configuration.name;
}
