import { isDeepStrictEqual } from 'node:util';
import { ADMITS, SOAK, STOPPED } from '../../annotations.ts';
import { distinct } from '../../data.ts';
import { noWrites, type Plan, planOf, type Step } from '../../engine/plan.ts';
import { commonVerdict, commonVerdictOf, type Verdict } from '../../engine/verdict.ts';
import { ifKnown, type PoolwardenError, Unknown } from '../../errors.ts';
import type { Turn } from '../../gates/canary/gate.ts';
import { isStaged } from '../../gates/canary/settings.ts';
import { type Soak, soakText, storedSoakOf, targetOf } from '../../gates/canary/soak.ts';
import { reasonOfOwnStop } from '../../gates/canary/words.ts';
import { type Decision, decide, type PoolPatch, patchOf } from '../../gates/decision.ts';
import { type Facts, factsOf } from '../../gates/facts.ts';
import { STOP_MANAGER } from '../../gates/ownership.ts';
import { isStopped } from '../../gates/stop.ts';
import { nameOf, withAnnotations } from '../../openshift/meta.ts';
import { isControlPlane, type Pool } from '../../openshift/pools.ts';
import { judgeHealth } from '../../rollouts/signs/judge.ts';
import { idOfSign } from '../../rollouts/signs/sign.ts';
import type { Mode } from '../../settings.ts';
import { poolWrite } from '../pool-write.ts';
import type { Snapshot as RolloutSnapshot } from '../rollout/observe.ts';
import { planBlind, planDecision } from '../window/plan.ts';
import type { CanaryRecord, Snapshot } from './observe.ts';
import { isPending, nextSoak, type Situation } from './soak.ts';
import { onlyWatched, standingVerdict, verdict, watching, whyWritten, withoutCanary, wouldStop } from './verdicts.ts';

const MOST_REACHED = 5;

export function plan(snapshot: Snapshot, now: Date, mode: Mode): Plan {
  const { subject, gates, followers, hasRecord, watch } = snapshot;
  const forgotten = hasRecord ? { record: null } : {};
  if (!gates)
    return { ...noWrites(commonVerdict('NotFound', `Pool ${nameOf(subject.object)} is gone.`)), ...forgotten };
  const { pool, rollout, hasGuard } = gates;
  if (!rollout) return { ...planNote(pool, undefined, withoutCanary(pool)), ...forgotten };
  // Observe mode installs no guard, and still says what would be held.
  const guard = mode === 'observe' || hasGuard;
  if (rollout instanceof Unknown) return planUnread(pool, rollout.gap, now);
  const gap = guard instanceof Unknown ? guard.gap : rollout.gap;
  if (gap) return planUnread(pool, gap, now);

  const facts = factsOf(rollout, rollout.target ?? null, guard !== false);
  if (!watch) return isStaged(pool) ? planTurn(facts, rollout, 'keep', now) : noWrites(onlyWatched(pool));
  const { reading, record: stored } = watch;
  const look =
    reading instanceof Unknown ? reading : reading && { reading, ...judgeHealth(reading.baseline, reading, now) };
  const situation = { rollout, reached: stored?.reached, followers, look };
  const soak = nextSoak(situation, now);
  const planned = isStaged(pool)
    ? planTurn({ ...facts, soak: soak ?? facts.soak }, rollout, fateOf(soak, situation), now)
    : planNote(pool, soak, soak ? watching(pool, soak, followers, now) : onlyWatched(pool));
  const record = JSON.stringify(nextRecord(stored, situation));
  return isDeepStrictEqual(JSON.parse(record), stored) ? planned : { ...planned, record };
}

/** The control plane has no canary of its own, so its soak is of use only to the pools that wait for it. */
function fateOf(soak: Soak | undefined, { rollout, followers }: Situation): 'store' | 'remove' {
  return soak && (followers.length > 0 || !isControlPlane(rollout.pool)) ? 'store' : 'remove';
}

function nextRecord(stored: CanaryRecord | undefined, { rollout, look }: Situation): CanaryRecord {
  const { name, uid } = rollout.pool.metadata;
  const atRest = isPending(rollout) ? [] : [targetOf(rollout).id];
  const reached = distinct([...atRest, ...(stored?.reached ?? [])]).slice(0, MOST_REACHED);
  const isStillNeeded = look instanceof Unknown || isPending(rollout);
  const baseline = ifKnown(look)?.baseline ?? (isStillNeeded ? stored?.baseline : undefined);
  return { version: 1, pool: name, uid, reached, baseline };
}

/** Without the nodes or their configs, nothing may be opened. The permit ends by itself. */
function planUnread(pool: Pool, gap: PoolwardenError, now: Date): Plan {
  return isStaged(pool) ? planBlind(pool, gap, now) : noWrites(commonVerdictOf(gap));
}

/** For a pool that has no canary of its own. Only the note of its health is written, and it is never paused. */
function planNote(pool: Pool, soak: Soak | undefined, standing: Verdict): Plan {
  const annotations = { [SOAK]: soak ? soakText(soak) : null, [ADMITS]: null };
  const patch = patchOf({ facts: { pool }, annotations });
  const step = poolWrite({ pool, nodes: [] }, patch, verdict('SoakNoted', standing.message));
  return planOf(step && { ...step, isQuiet: true }, standing);
}

/** Writes the decision of all gates, with the soak that it rests on. */
function planTurn(seen: Facts, { nodes }: RolloutSnapshot, ofSoak: 'store' | 'remove' | 'keep', now: Date): Plan {
  const { pool } = seen;
  const first = decide(seen, now);
  const reason = reasonToStop(first);
  const stop: Record<string, string> = reason ? { [STOPPED]: reason } : {};
  const facts = { ...seen, pool: withAnnotations(pool, stop) };
  const decision = reason ? decide(facts, now) : first;
  const { turn } = decision;

  // The control plane has no turn, whatever its annotations say. The pools that wait for it still need the note of its health.
  const soak = turn ? withSignsToAccept(turn, facts.pool) : isControlPlane(pool) && seen.soak;
  const note = soak && ofSoak !== 'keep' && { [SOAK]: ofSoak === 'store' ? soakText(soak) : null };
  const patch = patchOf({ ...decision, facts: seen }, { ...stop, ...note });
  const ofWindow = planDecision(decision, nodes, now);
  const { why, isQuiet } = whyWritten(decision, pool, ofWindow.steps[0], now);
  const step = poolWrite({ pool, nodes }, patch, why);
  const standing = reason ? wouldStop(pool, reason) : standingVerdict(decision, ofWindow.verdict, now);
  return planOf(step && { ...charged(step, pool, patch, ofWindow.steps[0], !!reason), isQuiet }, standing);
}

/** A pool that goes first has no guard of its own, so its lasting signs stop the pool that waits for it. */
function reasonToStop({ facts: { pool, work }, turn }: Decision): string | undefined {
  if (!turn || isStopped(pool) || turn.soak.unreadable) return undefined;
  const sources = [
    { name: nameOf(pool), signs: turn.signs },
    ...(work === 'none' ? [] : turn.waits.map(({ leader, signs = [] }) => ({ name: leader.name, signs }))),
  ];
  const faulty = sources.find(({ signs }) => signs.some(({ lasts }) => lasts));
  return faulty && reasonOfOwnStop(faulty.name, faulty.signs);
}

function withSignsToAccept({ soak, signs, waits }: Turn, pool: Pool): Soak {
  const showing = [...signs, ...waits.flatMap((wait) => wait.signs ?? [])];
  return isStopped(pool) ? { ...soak, toAccept: distinct(showing.map(idOfSign)) } : soak;
}

/** Taking a permit away closes the guard, so it needs no ledger, and no budget refuses it. */
function charged(step: Step, pool: Pool, patch: PoolPatch, ofWindow: Step | undefined, isStop: boolean): Step {
  const closes = isStop || patch.metadata.annotations[ADMITS] === null || ofWindow?.charge.limit !== undefined;
  const charge = {
    // The same permit is given again after each node's passing sign, and that is no fight with another controller.
    wanted: [step.charge.wanted, ofWindow?.charge.wanted, storedSoakOf(pool)?.signs],
    ...(closes && { limit: Number.POSITIVE_INFINITY }),
  };
  const write = isStop ? { ...step.write, manager: STOP_MANAGER } : step.write;
  return { ...step, write, charge, holdsBack: step.holdsBack || closes };
}
