import { DEADLINE_MS } from '../clock.ts';
import { isBlocker } from '../rollouts/remark.ts';
import { awaitsRender, isUnderWay, type Outlook } from './outlook/outlook.ts';

/** After one node finishes and before the next starts, a healthy pool can briefly have no node that is able to update. */
const READINGS_WITHOUT_CAPACITY = 5;

/** Decides, from one reading of the pools after another, whether their rollouts are still going on. */
export class RolloutProgress {
  private stalledReadings = 0;
  private renderWaitMs = 0;
  private contexts = new Set<string | null>();
  private knownGaps = new Set<string>();

  /** Whether a pool of this context was under way when the context was last read. */
  follows(context: string | null): boolean {
    return this.contexts.has(context);
  }

  /**
   * Whether a reading may come from an API server that briefly refuses requests: a context that is followed has lost its
   * pools without being among the `failed`, or something that could be read before is forbidden or missing.
   */
  doubts(pools: Outlook[], failed: (string | null)[]): boolean {
    const answered = [...failed, ...pools.map(({ context }) => context)];
    return (
      [...this.contexts].some((context) => !answered.includes(context)) ||
      gapsIn(pools.filter(({ context }) => this.follows(context))).some((gap) => !this.knownGaps.has(gap))
    );
  }

  /** `lastsMs` is the time until the next reading. With `isPartial`, a context that is followed could not be read. */
  after(pools: Outlook[], lastsMs: number, isPartial: boolean): 'stalled' | 'under way' | 'at rest' {
    this.knownGaps = new Set(gapsIn(pools));
    this.renderWaitMs = pools.some(awaitsRender) ? this.renderWaitMs + lastsMs : 0;
    const underWay = pools.filter(
      (pool) => isUnderWay(pool) || (awaitsRender(pool) && this.renderWaitMs < DEADLINE_MS),
    );
    this.contexts = new Set([...(isPartial ? this.contexts : []), ...underWay.map(({ context }) => context)]);

    const blockers = pools.flatMap(({ remarks }) => remarks.filter(isBlocker));
    this.stalledReadings = blockers.length > 0 ? this.stalledReadings + 1 : 0;
    if (blockers.some(({ reason }) => reason !== 'NoCapacity') || this.stalledReadings >= READINGS_WITHOUT_CAPACITY)
      return 'stalled';
    return blockers.length + underWay.length > 0 ? 'under way' : 'at rest';
  }
}

function gapsIn(pools: Outlook[]): string[] {
  return pools.flatMap(({ context, remarks }) =>
    remarks
      .filter(({ gap, reason }) => gap?.status === 403 || reason === 'NodeConfigMissing')
      .map(({ gap, reason }) => `${context} ${gap?.message ?? reason}`),
  );
}
