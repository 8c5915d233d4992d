import { MINUTE_MS } from '../../shared/clock.ts';
import type { ErrorReason } from '../../shared/reasons.ts';

/**
 * How many minutes an error gets to pass. The API server of a single node is away while that node reboots. When it has
 * just started, it answers 401, 403 or 404 until it has loaded its roles and CRDs.
 */
const MINUTES: Partial<Record<ErrorReason, number>> = {
  ApiUnreachable: 30,
  ApiError: 30,
  Unauthorized: 2,
  Forbidden: 2,
  NoSuchPool: 2,
};

/** Counts how long the readings of a watch have been failing. */
export class Patience {
  /** By limit, so that a refusal after a long outage still gets its own time. */
  private readonly spentMs = new Map<number, number>();

  get isInUse(): boolean {
    return this.spentMs.size > 0;
  }

  /** Counts one reading and the pause after it. Returns the limit in minutes while its errors may still pass, else 0. */
  bear(reasons: ErrorReason[], startedAt: number, pauseMs: number): number {
    const limit = Math.max(0, ...reasons.map((reason) => MINUTES[reason] ?? 0));
    const spent = this.spentMs.get(limit) ?? 0;
    if (limit === 0) this.spentMs.clear();
    else this.spentMs.set(limit, spent + performance.now() - startedAt + pauseMs);
    return spent < limit * MINUTE_MS ? limit : 0;
  }
}
