import pLimit from 'p-limit';
import type { Clock } from '../clock.ts';

/** Knative keeps an idle pod for at least 60 s after its last request, so a look within this time is not cut off. */
const WINDOW_MS = 45_000;
const SHORTEST_WAIT_MS = 250;
const WAIT_AFTER_FAILURE_MS = 2000;
/** Something other than the awaited object may end a wait, so no look is skipped once the last was this long ago. */
const LONGEST_SKIP_MS = 10_000;
const MAX_KEYS = 256;
const LOOKS_AT_ONCE = 6;

/** How a run ended, as far as the next look depends on it. */
interface RunEnd {
  /** False for a run that an event, a sweep or a retry asked for. */
  wasLookAgain: boolean;
  hasFailed: boolean;
  lookAgainInMs: number | undefined;
  /** A cheap test that the awaited object is as the run saw it, so that a look may be skipped. */
  isUnchanged?: () => Promise<boolean>;
}

/**
 * The timers behind `lookAgainIn`, one for each key. A *look* is the extra run of a key that such a timer starts. If a
 * look is dropped, the next sweep checks that key.
 */
export class LookAgainTimers {
  private readonly clock: Clock;
  private readonly pending = new Map<string, { windowEndMs: number; cancel(): void }>();
  private readonly queue = pLimit(LOOKS_AT_ONCE);
  private isStopped = false;

  constructor(clock: Clock) {
    this.clock = clock;
  }

  /** Call this after every run of the key `id`. It returns false if a look was wanted, but too many keys have one. */
  afterRun(id: string, end: RunEnd, look: () => Promise<unknown>): boolean {
    const { wasLookAgain, hasFailed, lookAgainInMs, isUnchanged } = end;
    const earlier = this.pending.get(id);
    earlier?.cancel();
    this.pending.delete(id);
    // A failure does not show that the wait is over, and no event source repeats a look that failed.
    const wantedMs = lookAgainInMs ?? (hasFailed && earlier ? WAIT_AFTER_FAILURE_MS : undefined);
    if (wantedMs === undefined || this.isStopped) return true;

    const nowMs = this.clock.elapsedMs();
    const waitMs = Math.max(wantedMs, SHORTEST_WAIT_MS);
    // Only a request keeps the pod alive, so only a request starts the window anew.
    const windowEndMs = wasLookAgain ? (earlier?.windowEndMs ?? nowMs) : nowMs + WINDOW_MS;
    if (nowMs + waitMs > windowEndMs) return true;
    if (this.pending.size >= MAX_KEYS) return false;
    // The first look is never skipped. What a request's run read may have been in the middle of a change.
    const skipsUntilMs = wasLookAgain ? nowMs + LONGEST_SKIP_MS : nowMs;
    const startTimer = (): (() => void) => this.clock.after(waitMs, () => void this.queue(lookIfStillWanted));
    const lookIfStillWanted = async (): Promise<void> => {
      const isSkipped = this.clock.elapsedMs() < skipsUntilMs && (await isUnchanged?.());
      // In the meantime, another run may have replaced this look, or its time may have run out.
      if (this.pending.get(id) !== entry) return;
      if (this.clock.elapsedMs() > windowEndMs) this.pending.delete(id);
      else if (isSkipped) entry.cancel = startTimer();
      else await look();
    };
    const entry = { windowEndMs, cancel: startTimer() };
    this.pending.set(id, entry);
    return true;
  }

  /** Drops every timer, and starts no more. */
  stop(): void {
    this.isStopped = true;
    for (const { cancel } of this.pending.values()) cancel();
    this.pending.clear();
  }
}
