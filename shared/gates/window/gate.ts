import { IGNORE, PASSING_FROM, PASSING_TARGET, STARTS_UNTIL } from '../../annotations.ts';
import { stampOf } from '../../clock.ts';
import { isControlPlane, type Pool } from '../../openshift/pools.ts';
import { isSwitchedOn, switchFault } from '../../switches.ts';
import type { Facts } from '../facts.ts';
import type { Gate } from '../gate.ts';
import { isPausedByOthers, type NeverPaused, whyNeverPaused } from '../ownership.ts';
import { type Calendar, horizonAfter, isFrozen, openingsAfter, type Span, zoneOf } from './calendar.ts';
import { hasWindow, isGuarded, settingsOf } from './settings.ts';

/** Public, as the field `window` of a pool in `-o json`. */
export interface WindowTimes {
  open: boolean;
  /** Null while it is open, and if no opening is in sight. */
  opensAt: string | null;
  /** The end of the present or the next opening. Null if there is none, or if no end is in sight. */
  closesAt: string | null;
}

/** A pool's window at one moment. */
export interface WindowState {
  times: WindowTimes;
  /**
   * What the window does with the pending change. With `idle`, no node is left to start. With `rolls`, the window is
   * open. With `passes`, it is closed, but the change is harmless.
   */
  passage: 'idle' | 'rolls' | 'passes' | 'waits';
  /** The openings that will really take place. */
  calendar: Calendar;
  zone: string;
  /** Whether a harmless change has to wait too, as during a freeze. */
  holdsAll: boolean;
  /** Whether the pending change would start sooner without the freezes. */
  isDelayedByFreeze: boolean;
  /** What the guard must be told. */
  startsUntil: string;
  /** Whole sentences about a setting that cannot be read. */
  problem?: string;
  /** Set if a person may be in the middle of an EUS upgrade. Only `open-until` then opens the window. */
  awaitsPerson: boolean;
}

/** Why a pool cannot have the window that it asks for. */
export type NoWindow = 'ignored' | NeverPaused | 'no-guard';

export function whyNoWindow(pool: Pool, hasGuard: boolean | undefined): NoWindow | undefined {
  if (isSwitchedOn(pool, IGNORE)) return 'ignored';
  // A pool that a proposal creates has no managedFields yet.
  const why = pool.metadata.uid || isControlPlane(pool) ? whyNeverPaused(pool) : undefined;
  return why ?? (hasGuard === false ? 'no-guard' : undefined);
}

/** Undefined if the pool has no window, or none that works. */
export function windowOf(facts: Facts, now: Date): WindowState | undefined {
  const { pool, hasGuard, isNewMinorRelease } = facts;
  if (!hasWindow(pool) || whyNoWindow(pool, hasGuard)) return undefined;
  const settings = settingsOf(pool);
  const time = now.getTime();
  // After someone else's pause, it is they who decide when the pool goes on.
  const awaitsPerson = isNewMinorRelease && !isPausedByOthers(pool);
  const planned = awaitsPerson ? { ...settings.calendar, slots: [] } : settings.calendar;
  // Poolwarden writes nothing for a pool whose `ignore` is mistyped, so the guard hears of no further opening.
  const isUnattended = !!switchFault(pool, IGNORE);
  const calendar = isUnattended ? lastToldCalendar(pool) : planned;

  const [next] = openingsAfter(calendar, time, 1);
  const open = !!next && next.start <= time;
  // A stored time that has passed is kept, which spares a write.
  const pastTime = isGuardOpen(pool, now) ? 0 : toldUntil(pool);
  const holdsAll = settings.holdsAll || isFrozen(settings.calendar, time);
  const isPassingFrozen = facts.work === 'harmless' && holdsAll && !settings.holdsAll;
  return {
    times: {
      open,
      opensAt: next && !open ? stampOf(next.start) : null,
      closesAt: next && next.end < horizonAfter(time) ? stampOf(next.end) : null,
    },
    passage: passageOf(facts.work, open, isUnattended ? isLetThrough(pool) : !holdsAll),
    calendar,
    zone: zoneOf(settings.calendar),
    holdsAll,
    isDelayedByFreeze: !open && (isPassingFrozen || opensSoonerWithoutFreezes(calendar, time, next)),
    startsUntil: stampOf(open ? next.end : pastTime),
    problem: settings.problem,
    awaitsPerson: awaitsPerson && !open,
  };
}

function opensSoonerWithoutFreezes(calendar: Calendar, now: number, next: Span | undefined): boolean {
  if (calendar.freezes.length === 0) return false;
  const [unfrozen] = openingsAfter({ ...calendar, freezes: [] }, now, 1);
  return !!unfrozen && unfrozen.start < (next?.start ?? Number.POSITIVE_INFINITY);
}

function passageOf(work: Facts['work'], isOpen: boolean, mayPass: boolean): WindowState['passage'] {
  if (work === 'none') return 'idle';
  if (isOpen) return 'rolls';
  return work === 'harmless' && mayPass ? 'passes' : 'waits';
}

export function windowGate(facts: Facts, window: WindowState | undefined): Gate {
  if (!window) return withoutWindow(facts);
  const { times, passage } = window;
  if (times.open || passage === 'passes') return { name: 'window', state: 'open' };
  // With nothing to hold back the pool stays unpaused, so that other operators can pause it as before.
  const pause = passage === 'waits' ? 'begin' : undefined;
  return { name: 'window', state: 'closed', until: times.opensAt ?? undefined, pause };
}

function withoutWindow(facts: Facts): Gate {
  const { pool } = facts;
  // Whatever has happened to the guard, a change that was waiting for its window must not start because of that.
  const pause = hasWindow(pool) && isGuarded(pool) && !isSwitchedOn(pool, IGNORE) ? 'keep' : undefined;
  if (isClosedForGood(facts)) return { name: 'window', state: 'closed', pause };
  return { name: 'window', state: pause ? 'unknown' : 'open', pause };
}

/** Whether the guard holds a pool whose window Poolwarden does not open. */
export function isClosedForGood({ pool, hasGuard }: Pick<Facts, 'pool' | 'hasGuard'>): boolean {
  return hasWindow(pool) && whyNoWindow(pool, hasGuard) === 'no-managers' && hasGuard !== false;
}

export const NO_GUARD_ANNOTATIONS = { [STARTS_UNTIL]: null, [PASSING_TARGET]: null, [PASSING_FROM]: null };

/** The annotations that tell the guard of this window. Without a window, they are removed. */
export function guardAnnotations(facts: Facts, window: WindowState | undefined): Record<string, string | null> {
  const passing = window?.passage === 'passes' && {
    [PASSING_TARGET]: facts.pool.spec.configuration.name,
    [PASSING_FROM]: facts.harmlessFrom.join(' '),
  };
  return { ...NO_GUARD_ANNOTATIONS, ...(window && { [STARTS_UNTIL]: window.startsUntil }), ...passing };
}

/** Until when the guard lets the pool's nodes start, going by what it was last told. It takes no other form for a time. */
export function toldUntil({ metadata }: Pool): number {
  const stored = metadata.annotations[STARTS_UNTIL] ?? '';
  return (/^\d{4}-\d\d-\d\dT[\d:]{8}Z$/.test(stored) && Date.parse(stored)) || 0;
}

export function isGuardOpen(pool: Pool, now: Date): boolean {
  return toldUntil(pool) > now.getTime();
}

/** Whether the guard was last told that the pool's target is harmless. */
export function isLetThrough({ metadata, spec }: Pool): boolean {
  return metadata.annotations[PASSING_TARGET] === spec.configuration.name;
}

/** Whether the guard still admits a start that this window does not. */
export function admitsTooMuch(pool: Pool, window: WindowState, now: Date): boolean {
  const endsTooLate = toldUntil(pool) > Math.max(Date.parse(window.startsUntil), now.getTime());
  return endsTooLate || (window.passage === 'waits' && isLetThrough(pool));
}

function lastToldCalendar(pool: Pool): Calendar {
  return { slots: [], freezes: [], openUntil: toldUntil(pool) };
}
