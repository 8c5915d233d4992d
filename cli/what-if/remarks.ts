import { distinct } from '../../shared/data.ts';
import { listed } from '../../shared/text.ts';
import type { Entry } from './entry.ts';
import type { WhatIfReport } from './report.ts';

export type Remark = [label: 'Blocked' | 'Warning' | 'Note', message: string];

/** How many remarks of one list are printed. */
export const MOST_REMARKS = 20;

/** The reasons that get the label Warning even though they have no `brief`. */
const WARNINGS = [
  'SettingsLost',
  'PoolCreated',
  'NeedsConsent',
  'NodesWithoutPool',
  'StartsPending',
  'InputSkipped',
  'NoPoolSelects',
];

interface Remarks {
  /** The pools that have something of their own to show. */
  pools: { pool: Entry; remarks: Remark[] }[];
  /** About the proposal, or the same for several pools. */
  general: Remark[];
}

/** One worker config reaches most pools, so what holds for several of them is said once. */
export function remarksOf({ pools, blockers, warnings, notChecked }: WhatIfReport): Remarks {
  const poolsByMessage = new Map<string, string[]>();
  for (const pool of pools) {
    for (const [, message] of labelled(pool))
      poolsByMessage.set(message, [...(poolsByMessage.get(message) ?? []), pool.name]);
  }
  const namesFor = ([, message]: Remark): string[] => distinct(poolsByMessage.get(message) ?? []);
  const shared = new Map(
    pools
      .flatMap(labelled)
      .filter((remark) => namesFor(remark).length > 1)
      .map((remark) => [remark[1], remark]),
  );
  const kinds = notChecked.map(({ kind, count }) => `${kind} (${count})`);
  const general: Remark[] = [
    ...labelled({ blockers, warnings }),
    ...[...shared.values()].map(
      (remark): Remark => [remark[0], `In pools ${listed(namesFor(remark), 5)}: ${remark[1]}`],
    ),
    ...(kinds.length > 0
      ? [['Note', `Poolwarden does not check objects of these kinds: ${listed(kinds, 30)}.`] satisfies Remark]
      : []),
  ];
  return {
    pools: pools
      .map((pool) => ({ pool, remarks: labelled(pool).filter(([, message]) => !shared.has(message)) }))
      .filter(({ pool, remarks }) => pool.forecast || remarks.length > 0),
    general: general.toSorted(([a], [b]) => Number(b === 'Blocked') - Number(a === 'Blocked')),
  };
}

function labelled({ blockers, warnings }: Pick<Entry, 'blockers' | 'warnings'>): Remark[] {
  return [
    ...blockers.map(({ message }): Remark => ['Blocked', message]),
    ...warnings.map(
      ({ reason, brief, message }): Remark => [brief || WARNINGS.includes(reason) ? 'Warning' : 'Note', message],
    ),
  ];
}
