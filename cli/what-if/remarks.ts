import { distinct } from '../../shared/data.ts';
import type { PoolImpact } from '../../shared/proposals/report/pool-impact.ts';
import type { WhatIfReport } from '../../shared/proposals/report/report.ts';
import type { Remark, Severity } from '../../shared/rollouts/remark.ts';
import { listed } from '../../shared/text.ts';
import { LABELS } from '../pools/words.ts';

/** How many remarks of one list are printed. */
export const MOST_REMARKS = 20;

export type ShownRemark = Pick<Remark, 'severity' | 'message'>;

interface Grouped {
  /** The pools that have something of their own to show. */
  pools: { pool: PoolImpact; remarks: ShownRemark[] }[];
  /** About the proposal, or the same for several pools. */
  general: ShownRemark[];
}

/** One worker config reaches most pools, so what holds for several of them is said once. */
export function groupRemarks({ pools, remarks, notChecked }: WhatIfReport): Grouped {
  const byMessage = new Map<string, { severity: Severity; names: string[] }>();
  for (const pool of pools) {
    for (const { severity, message } of pool.remarks)
      byMessage.set(message, { severity, names: distinct([...(byMessage.get(message)?.names ?? []), pool.name]) });
  }
  const shared = new Map([...byMessage].filter(([, { names }]) => names.length > 1));
  const general: ShownRemark[] = [
    ...remarks,
    ...[...shared].map(([message, { severity, names }]) => ({
      severity,
      message: `In pools ${listed(names, 5)}: ${message}`,
    })),
  ];
  const kinds = notChecked.map(({ kind, count }) => `${kind} (${count})`);
  if (kinds.length > 0)
    general.push({
      severity: 'note',
      message: `Poolwarden does not check objects of these kinds: ${listed(kinds, 30)}.`,
    });
  return {
    pools: pools
      .map((pool) => ({
        pool: withoutCancelled(pool),
        remarks: pool.remarks.filter(({ message }) => !shared.has(message)),
      }))
      .filter((each) => each.pool.forecast || each.remarks.length > 0),
    general: general.toSorted((a, b) => Number(b.severity === 'blocker') - Number(a.severity === 'blocker')),
  };
}

/** What a proposal only takes back reaches no node, so it is not shown as a cause. */
function withoutCancelled(pool: PoolImpact): PoolImpact {
  const { remaining, changes, batches } = pool;
  if (!remaining) return pool;
  const left = changes.filter(({ cause }) => remaining.causes.includes(cause));
  return { ...pool, changes: left, batches: left.length > 0 ? batches : [] };
}

export function withLabel({ severity, message }: ShownRemark): [label: string, text: string] {
  return [LABELS[severity], message];
}
