import { setTimeout as sleep } from 'node:timers/promises';

export const MINUTE_MS = 60_000;
/** How long a controller may take over its next step before a person is told. */
export const DEADLINE_MS = 15 * MINUTE_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** All that the engine and the ledger know about time. Unit tests pass in a clock that they move by hand. */
export interface Clock {
  now(): Date;
  /** Milliseconds since some fixed moment. Unlike `now`, it does not jump when the machine's time is corrected. */
  elapsedMs(): number;
  sleep(ms: number): Promise<void>;
  /** Starts a timer, and returns the function that cancels it. */
  after(ms: number, work: () => void): () => void;
}

export const systemClock: Clock = {
  now: () => new Date(),
  // The global `performance` would do too, but its first use loads a module, and an event waits for that.
  elapsedMs: () => process.uptime() * 1000,
  sleep: (ms) => sleep(ms),
  after(ms, work) {
    const timer = setTimeout(work, ms);
    return () => clearTimeout(timer);
  },
};

/** Clocks differ a little. A time that is further ahead comes from a wrong clock, and tells nothing. */
export function isInFuture(time: string, now: Date): boolean {
  return Date.parse(time) - now.getTime() > 5 * MINUTE_MS;
}

/** A time in whole seconds, as Kubernetes writes it. */
export function stampOf(ms: number): string {
  return new Date(ms).toISOString().replace(/\.\d+Z$/, 'Z');
}
