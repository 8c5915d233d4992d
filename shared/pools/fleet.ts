import { distinct } from '../data.ts';
import type { Reason } from '../reasons.ts';
import { mentions } from '../rollouts/remark.ts';
import { type FailOn, poolMeets } from './fail-on.ts';
import type { Outlook, State } from './outlook/outlook.ts';

/** These warnings say that Poolwarden or the operator is doing what it was asked to. */
const ROUTINE: Reason[] = [
  'AwaitingWindow',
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
  const waitsForPerson = state === 'paused' && !mentions(remarks, 'AwaitingWindow', 'PoolHeld');
  const hasTrouble = remarks.some(({ severity, reason }) => severity !== 'note' && !ROUTINE.includes(reason));
  return state === 'unknown' || waitsForPerson || hasTrouble;
}
