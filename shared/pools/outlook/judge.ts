import { DEADLINE_MS } from '../../clock.ts';
import { distinct } from '../../data.ts';
import type { Reason } from '../../reasons.ts';
import type { Forecast } from '../../rollouts/forecast.ts';
import type { Remark } from '../../rollouts/remark.ts';
import { isBlocker, mentions } from '../../rollouts/remark.ts';
import type { State } from './outlook.ts';
import { awaitsRender, isUnderWay, type Outlook } from './outlook.ts';

export type FailOn = 'reboot' | 'drain';

/** A change that is not yet rendered has an unknown cost, whatever the rendered one costs. */
export function poolMeets(failOn: FailOn, pool: Outlook): boolean {
  return awaitsRender(pool) || (!!pool.forecast && forecastMeets(failOn, pool.forecast));
}

/**
 * An unknown cost always meets `--fail-on`. A reboot also meets `drain`, because it stops the pods even on a single-node
 * cluster, which is never drained.
 */
export function forecastMeets(failOn: FailOn, forecast: Forecast): boolean {
  return forecast.reboot !== false || (failOn === 'drain' && forecast.drain !== false);
}

/** These warnings say that Poolwarden or the operator is doing what it was asked to. */
const ROUTINE: Reason[] = [
  'AwaitingWindow',
  'AwaitingHealth',
  'ChangePasses',
  'WindowOpen',
  'PoolHeld',
  'AwaitingImage',
  'StillUpdating',
];
const WORST_FIRST: State[] = ['stalled', 'unknown', 'paused', 'updating', 'updated'];

export interface ClusterOutlook {
  context: string | null;
  /** That of its worst pool. */
  state: State;
  /** The pools that need attention, with the worst first. */
  troubled: Outlook[];
}

/** One entry for each cluster, with the worst first. */
export function byCluster(pools: Outlook[], failOn: FailOn | undefined): ClusterOutlook[] {
  const sorted = pools.toSorted((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state));
  return distinct(sorted.map(({ context }) => context)).map((context) => {
    const own = sorted.filter((pool) => pool.context === context);
    const troubled = own.filter((pool) => needsAttention(pool) || (failOn && poolMeets(failOn, pool)));
    return { context, state: own[0]?.state ?? 'unknown', troubled };
  });
}

function needsAttention({ state, remarks }: Outlook): boolean {
  const waitsForPerson =
    state === 'paused' &&
    !mentions(remarks, 'AwaitingWindow', 'PoolHeld', 'AwaitingCanary', 'AwaitingPool', 'AwaitingHealth');
  return state === 'unknown' || waitsForPerson || !!worstProblemOf({ remarks });
}

/** What stalls the pool, or else what will stall it, or else its first warning that is no routine. */
export function worstProblemOf({ remarks }: Pick<Outlook, 'remarks'>): Remark | undefined {
  const problems = remarks.filter(({ severity, reason }) => severity !== 'note' && !ROUTINE.includes(reason));
  const willStall = (each: Remark): boolean => mentions([each], 'NoCapacity', 'DrainBlocked');
  return problems.find(isBlocker) ?? problems.find(willStall) ?? problems[0];
}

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
