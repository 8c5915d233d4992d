import { STARTS_UNTIL } from '../../annotations.ts';
import type { KubeObject } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { hasNewMinorRelease } from '../pause/marker.ts';
import { isPausedByUs } from '../pause/ownership.ts';
import { horizonAfter, isFrozen, openingsAfter, zoneOf } from './calendar.ts';
import { settingsOf } from './settings.ts';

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
  zone: string;
  /** Whether a harmless change has to wait too, as during a freeze. */
  holdsAll: boolean;
  /** What the guard must be told. */
  startsUntil: string;
  problem?: string;
  /** Set if a person may be in the middle of an EUS upgrade. Only `open-until` then opens the window. */
  awaitsPerson: boolean;
}

const LONG_AGO = '1970-01-01T00:00:00Z';

export function stampOf(ms: number): string {
  return new Date(ms).toISOString().replace(/\.\d+Z$/, 'Z');
}

/** For a pool that has a window. `target` is its target config, if that was read. */
export function windowStateOf(pool: Pool, target: KubeObject | undefined, now: Date): WindowState {
  const { calendar, holdsAll, problem } = settingsOf(pool);
  const time = now.getTime();
  // After someone else's pause, it is they who decide when the pool goes on.
  const awaitsPerson = hasNewMinorRelease(pool, target) && (isPausedByUs(pool) || !pool.spec.paused);
  const [next] = openingsAfter(awaitsPerson ? { ...calendar, slots: [] } : calendar, time, 1);
  const open = !!next && next.start <= time;
  return {
    times: {
      open,
      opensAt: next && !open ? stampOf(next.start) : null,
      closesAt: next && next.end < horizonAfter(time) ? stampOf(next.end) : null,
    },
    zone: zoneOf(calendar),
    holdsAll: holdsAll || isFrozen(calendar, time),
    startsUntil: open ? stampOf(next.end) : pastTimeFor(pool, time),
    problem,
    awaitsPerson: awaitsPerson && !open,
  };
}

/** Whether the guard lets the pool's nodes start, going by what it was last told. */
export function isGuardOpen({ metadata }: Pool, now: Date): boolean {
  return !(Date.parse(metadata.annotations[STARTS_UNTIL] ?? '') <= now.getTime());
}

/** A stored time that has passed is kept, which spares a write. The guard lets everything through if it is no time. */
function pastTimeFor({ metadata }: Pool, now: number): string {
  const stored = metadata.annotations[STARTS_UNTIL] ?? '';
  const time = Date.parse(stored);
  return time <= now && time >= 0 && stampOf(time) === stored ? stored : LONG_AGO;
}
