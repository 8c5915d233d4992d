import * as z from 'zod';
import { ROLLOUT } from '../annotations.ts';
import { parseJson } from '../data.ts';
import { whyIgnored } from '../engine/conclude.ts';
import { commonReasons, endedIn } from '../engine/verdict.ts';
import { canaryStageOf, type Stage } from '../gates/canary/gate.ts';
import { configOfSoak, storedSoakOf } from '../gates/canary/soak.ts';
import { decide, dueOpeningOf, gateSummaryOf, keeperOf, wasArmed } from '../gates/decision.ts';
import { type Facts, NO_IMAGE, NO_NODES } from '../gates/facts.ts';
import type { GateName } from '../gates/gate.ts';
import { isPausedByUs } from '../gates/ownership.ts';
import { isOwnStop, stopOf } from '../gates/stop.ts';
import { isGuardOpen, isLetThrough, type WindowTimes } from '../gates/window/gate.ts';
import { managersOf, nameOf } from '../openshift/meta.ts';
import { isUpdated, type Pool, Pools } from '../openshift/pools.ts';
import type { Reason } from '../reasons.ts';
import { rollout } from '../rules/rollout/index.ts';
import type { reasons } from '../rules/rollout/verdicts.ts';
import type { Status } from './status.ts';

/** Public, as the values of a label. `none` means that no change is pending. */
export type PendingCost = 'none' | 'no-drain' | 'drain' | 'reboot' | 'unreconcilable' | 'unknown';

const storedForecast = z.object({
  from: z.string(),
  to: z.string(),
  drain: z.boolean().nullable(),
  reboot: z.boolean().nullable(),
  unreconcilable: z.boolean().optional(),
});

/**
 * Reads the cost from the pool's forecast annotation. If the rule `rollout` is not keeping that annotation up to date,
 * the cost is unknown, whether or not the pool has one.
 */
export function pendingCost(pool: Pool, { functions, results }: Status): PendingCost {
  const isSwept = functions.some(
    (fn) => fn.rules.includes(rollout.name) && fn.hasTimer && fn.lastSweep && !fn.overdue && !fn.failure,
  );
  const finding = results.find(({ rule, key }) => rule === rollout.name && key === nameOf(pool));
  const wasNotWritten = finding && (finding.outcome === 'planned' || finding.reason in commonReasons);
  if (!isSwept || wasNotWritten || whyIgnored({ resource: Pools, object: pool })) return 'unknown';

  const stored = pool.metadata.annotations[ROLLOUT];
  if (stored === undefined) {
    const hasNoOpenFinding =
      !finding ||
      finding.outcome === 'changed' ||
      finding.reason === ('HoldNotPossible' satisfies keyof typeof reasons);
    return hasNoOpenFinding && isUpdated(pool) ? 'none' : 'unknown';
  }
  const forecast = storedForecast.safeParse(parseJson(stored)).data;
  if (forecast?.from !== pool.status.configuration.name || forecast.to !== pool.spec.configuration.name)
    return 'unknown';
  if (forecast.unreconcilable) return 'unreconcilable';
  if (forecast.reboot) return 'reboot';
  if (forecast.reboot === null || forecast.drain === null) return 'unknown';
  return forecast.drain ? 'drain' : 'no-drain';
}

export interface WindowReading extends WindowTimes {
  /** Whether Poolwarden's pause, or the guard alone, keeps a change from the nodes. */
  isHeld: boolean;
  /** When the pool stopped being updated. Null unless a change depends on the window. */
  waitingSince: string | null;
}

export interface GateReading {
  /** The gates that keep a pending change from the pool's nodes. A stop is among them even if nothing is pending. */
  heldBy: GateName[];
  /** How far the canary of the pending change is. */
  stage?: Stage;
  /** The opening in which nodes are due to drain or reboot, and how many of them wait for it. */
  due?: { at: string; nodes: number };
  /** `since` is undefined if neither the pool nor the ledger has a time. */
  stop?: { by: 'poolwarden' | 'person'; since: string | undefined };
}

export function gateReadingOf(pool: Pool, pools: Pool[], status: Status, now: Date): GateReading {
  const facts = factsOnRecord(pool, status.results, pools);
  const decision = decide(facts, now);
  const isSoakOfTarget = facts.soak && configOfSoak(facts.soak) === pool.spec.configuration.name;
  // A harmless change waits too during a freeze, and only its forecast shows that no node will drain.
  const at = pendingCost(pool, status) === 'no-drain' ? undefined : dueOpeningOf(decision);
  const nodes = pool.status.machineCount - pool.status.updatedMachineCount;
  return {
    heldBy: gateSummaryOf(decision).heldBy.filter((name) => name === 'stop' || facts.work !== 'none'),
    stage: isSoakOfTarget ? canaryStageOf(facts, decision.turn)?.stage : undefined,
    due: at && nodes > 0 ? { at, nodes } : undefined,
    stop: stopReadingOf(pool, status),
  };
}

/** The pool's time of a stop moves with each later write of the same tool, so an earlier one in the ledger counts. */
function stopReadingOf(pool: Pool, { results }: Status): GateReading['stop'] {
  const stop = stopOf(pool);
  if (!stop) return undefined;
  const findings = results.filter((each) => each.key === nameOf(pool) && endedIn(each, 'Stopped', 'FaultFound'));
  const [since] = [stop, ...findings].flatMap((each) => each.since ?? []).sort();
  return { by: isOwnStop(stop) ? 'poolwarden' : 'person', since };
}

/** A pool's window, as the gates decide it. Undefined if it has none that works, or the rule `window` has not seen it. */
export function windowReadingOf(
  pool: Pool,
  { results }: Pick<Status, 'results'>,
  now: Date,
): WindowReading | undefined {
  const facts = factsOnRecord(pool, results);
  const { window } = decide(facts, now);
  if (!window) return undefined;
  const updated = pool.status.conditions.find(({ type, status }) => type === 'Updated' && status === 'False');
  const since = updated?.lastTransitionTime || managersOf(pool, 'paused')[0]?.time;
  const waits = facts.work === 'disruptive';
  return {
    ...window.times,
    isHeld: isPausedByUs(pool) || (waits && !pool.spec.paused && !isGuardOpen(pool, now)),
    waitingSince: (waits && since) || null,
  };
}

/** The exporter may read neither configs nor nodes, so it takes the facts from what the rule `window` has recorded. */
function factsOnRecord(pool: Pool, results: Status['results'], pools?: Pool[]): Facts {
  const finding = results.find(({ rule, key }) => rule === keeperOf(pool) && key === nameOf(pool));
  const found = (reason: Reason): boolean => !!finding && endedIn(finding, reason);
  const pendingWork = isLetThrough(pool) ? 'harmless' : 'disruptive';
  return {
    pool,
    work: isUpdated(pool) ? 'none' : pendingWork,
    change: undefined,
    waiting: NO_NODES,
    harmlessFrom: [],
    image: NO_IMAGE,
    release: undefined,
    isNewMinorRelease: found('ReleaseChanged'),
    hasGuard: wasArmed(pool) && !found('WindowNotPossible') && !found('CanaryNotPossible'),
    soak: storedSoakOf(pool),
    pools,
  };
}
