import { ADMITS, HOLD, HOLD_OPT_IN, IGNORE, SOAK } from '../annotations.ts';
import { stampOf } from '../clock.ts';
import type { Pool } from '../openshift/pools.ts';
import { isSwitchedOn, switchFault } from '../switches.ts';
import { afterGate, canaryGate, permitOf, type Turn, turnOf } from './canary/gate.ts';
import { isStaged } from './canary/settings.ts';
import type { Facts } from './facts.ts';
import { type Gate, type GateName, holdsNextNode } from './gate.ts';
import { imageGate, isSriovAtWork, pauseGate, sriovGate } from './others.ts';
import { isPausedByOthers, isPausedByUs } from './ownership.ts';
import { changeOfPause, type PauseChange, type Stranded, whyStranded } from './pause.ts';
import { isStopped, stopGate } from './stop.ts';
import { openingsAfter } from './window/calendar.ts';
import {
  guardAnnotations,
  isGuardOpen,
  NO_GUARD_ANNOTATIONS,
  type NoWindow,
  type WindowState,
  whyNoWindow,
  windowGate,
  windowOf,
} from './window/gate.ts';
import { hasWindow, isGuarded } from './window/settings.ts';

/** Whether a pool may move now, and what Poolwarden must write so that this holds. A rule writes it, and every view only shows it. */
export interface Decision {
  facts: Facts;
  /** The rule that makes the write. The others leave the pause alone. */
  keeper: 'canary' | 'window' | 'rollout';
  gates: Gate[];
  /** Set if the pool has a window that works. */
  window?: WindowState;
  /** Set if the pool asks for a window that it cannot have. */
  noWindow?: NoWindow;
  /** Set if the pool has a canary or waits for other pools, and that works. */
  turn?: Turn;
  /** The time that the decision is for. */
  at: Date;
  stranded?: Stranded;
  /** Undefined if the pause and its marker are as they should be. */
  pause?: PauseChange;
  /** What the guard's annotations must be. Null removes one. */
  annotations: Record<string, string | null>;
}

/** Public, as the field `gate` of a pool in `-o json`. */
export interface GateSummary {
  heldBy: GateName[];
  /** The earliest time at which the next node can start. Null if nothing holds it, or no time is known. */
  startsAt: string | null;
}

/**
 * Joins the gates into the decision. A node starts only when all are open.
 *
 * @example
 * const decision = decide(factsOf(rollout, target, hasGuard), now);
 * const patch = patchOf(decision);
 */
export function decide(facts: Facts, now: Date): Decision {
  const { pool, hasGuard } = facts;
  const window = windowOf(facts, now);
  const noWindow = hasWindow(pool) ? whyNoWindow(pool, hasGuard) : undefined;
  const turn = turnOf(facts, now);
  const keeper = keeperOf(pool);
  const isSwitchedOff =
    isSwitchedOn(pool, IGNORE) ||
    !!switchFault(pool, IGNORE) ||
    (keeper === 'rollout' && !!switchFault(pool, HOLD_OPT_IN));
  const mayWrite = !isSwitchedOff || !!facts.isResumed;
  const stranded = whyStranded(facts, mayWrite);
  const gates = [
    stopGate(pool),
    windowGate(facts, window),
    afterGate(facts, turn),
    canaryGate(facts, turn, now),
    imageGate(facts),
    releaseGate(facts, window, stranded),
    sriovGate(facts),
    pauseGate(facts, !!stranded && stranded !== 'new-release' && !isStopped(pool)),
  ];
  const permit = keeper === 'canary' && { [ADMITS]: permitOf(facts, turn, gates) };
  return {
    facts,
    keeper,
    gates,
    window,
    noWindow,
    turn,
    at: now,
    stranded,
    pause: mayWrite && !stranded ? changeOfPause(facts, gates) : undefined,
    annotations: isSwitchedOff || noWindow ? {} : { ...guardAnnotations(facts, window), ...permit },
  };
}

export function keeperOf(pool: Pool): Decision['keeper'] {
  if (isStaged(pool)) return 'canary';
  return hasWindow(pool) || isGuarded(pool) ? 'window' : 'rollout';
}

/** Someone may be in the middle of an upgrade, so a pause that began before it waits for a person. */
function releaseGate(facts: Facts, window: WindowState | undefined, stranded: Stranded | undefined): Gate {
  if (window) return { name: 'release', state: window.awaitsPerson ? 'closed' : 'open' };
  const isClosed =
    stranded === 'new-release' || (facts.isNewMinorRelease && isGuarded(facts.pool) && isPausedByUs(facts.pool));
  return isClosed ? { name: 'release', state: 'closed', pause: 'keep' } : { name: 'release', state: 'open' };
}

/** Removes all that the rules `window` and `canary` write, apart from the pause and its marker. */
export const NO_ANNOTATIONS = { ...NO_GUARD_ANNOTATIONS, [ADMITS]: null, [SOAK]: null };

/**
 * The decision for a pool that Poolwarden leaves. It never starts a change that a window or a canary holds: such a pool stays paused,
 * or is paused if only the guard held it. So does a pool that is stopped. Every other pause of Poolwarden's ends.
 */
export function decideAtCleanup(facts: Facts, now: Date): Decision {
  const { pool } = facts;
  const usual = decide(facts, now);
  const stranded = isSriovAtWork(pool) && isPausedByUs(pool) ? 'sriov' : whyStranded(facts, true);
  const waits = mustWaitAtCleanup(usual, now);
  const gates: Gate[] = [
    stopGate(pool),
    ...(waits ? [{ name: 'window', state: 'closed', pause: 'begin' } as const] : []),
  ];
  return {
    ...usual,
    gates,
    stranded,
    pause: stranded ? undefined : changeOfPause(facts, gates),
    annotations: stranded || waits ? {} : NO_ANNOTATIONS,
  };
}

function mustWaitAtCleanup({ facts: { pool, work }, keeper, window, turn }: Decision, now: Date): boolean {
  if (keeper === 'rollout' || isPausedByOthers(pool)) return false;
  if (turn && work !== 'none') return true;
  if (window?.passage === 'waits') return true;
  return work === 'disruptive' && (pool.spec.paused || (!!window && !isGuardOpen(pool, now)));
}

export function isClosed({ gates }: Decision, name: GateName): boolean {
  return gates.some((gate) => gate.name === name && gate.state === 'closed');
}

/** Whether the pool is paused once the decision is written. */
export function staysPaused({ facts, pause }: Decision): boolean {
  return pausedAfter(pause) ?? facts.pool.spec.paused;
}

const GUARDED: GateName[] = ['stop', 'window', 'after', 'canary'];

/** Whether a pause or the guard keeps the next node from starting, once the decision is written. */
export function isHeld(decision: Decision): boolean {
  return staysPaused(decision) || decision.gates.some((gate) => GUARDED.includes(gate.name) && holdsNextNode(gate));
}

export function gateSummaryOf(decision: Decision): GateSummary {
  const keepsPause = ({ pause }: Gate): boolean => !!pause && isPausedByUs(decision.facts.pool);
  const holding = decision.gates.filter((gate) => gate.state === 'closed' || holdsNextNode(gate) || keepsPause(gate));
  const ofNextNode = holding.filter(({ admitsFirst }) => !admitsFirst);
  const times = ofNextNode.flatMap(({ until }) => until ?? []).sort();
  const last = times.length === ofNextNode.length ? times.at(-1) : undefined;
  return { heldBy: holding.map(({ name }) => name), startsAt: last ? inWindow(last, decision.window) : null };
}

/** The opening in which the pool's nodes are due to drain or reboot. There is none while a person holds the pool. */
export function dueOpeningOf(decision: Decision): string | undefined {
  const isDue = decision.facts.work === 'disruptive' && !isClosed(decision, 'stop') && !isClosed(decision, 'pause');
  return (isDue && usableOpeningOf(decision)) || undefined;
}

/** The next opening of a closed window, or a later one if a soak is known to last beyond that. */
export function usableOpeningOf({ gates, window }: Decision): string | null {
  const opensAt = window?.times.opensAt;
  const last = opensAt && [opensAt, ...gates.flatMap(({ until }) => until ?? [])].sort().at(-1);
  return last ? inWindow(last, window) : null;
}

/** A soak may end while the window is closed. */
function inWindow(time: string, window: WindowState | undefined): string | null {
  if (!window || window.passage === 'passes' || time === window.times.opensAt) return time;
  const [next] = openingsAfter(window.calendar, Date.parse(time), 1);
  return next ? stampOf(next.start) : null;
}

/** A merge patch of a pool. */
export type PoolPatch = {
  metadata: { annotations: Record<string, string | null> };
  spec?: { paused: boolean };
};

/** The one patch that makes a pool agree with the decision. `more` are other annotations to write with it. */
export function patchOf(
  { facts: { pool }, pause, annotations }: Pick<Decision, 'pause' | 'annotations'> & { facts: Pick<Facts, 'pool'> },
  more: Record<string, string | null> = {},
): PoolPatch {
  const news = Object.entries({ ...more, ...annotations }).filter(
    ([name, value]) => value !== (pool.metadata.annotations[name] ?? null),
  );
  const marker = pause && { [HOLD]: pause.marker && JSON.stringify(pause.marker) };
  const paused = pausedAfter(pause);
  return {
    metadata: { annotations: { ...Object.fromEntries(news), ...marker } },
    ...(paused !== undefined && { spec: { paused } }),
  };
}

function pausedAfter(change: PauseChange | undefined): boolean | undefined {
  if (change?.action === 'begin') return true;
  return change?.action === 'end' ? false : undefined;
}

/** For a view that may not read the guard: whether a rule has seen it in force for this pool. */
export function wasArmed(pool: Pool): boolean {
  return isGuarded(pool) || (isStaged(pool) && SOAK in pool.metadata.annotations);
}
