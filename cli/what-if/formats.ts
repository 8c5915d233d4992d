import { distinct } from '../../shared/data.ts';
import { forecastsOf, type PoolImpact } from '../../shared/proposals/report/pool-impact.ts';
import type { WhatIfReport } from '../../shared/proposals/report/report.ts';
import type { Remark, Severity } from '../../shared/rollouts/remark.ts';
import { listed } from '../../shared/text.ts';
import { asComment, folded, item, markdownTable, markdownText } from '../output/markdown.ts';
import { colours } from '../output/terminal.ts';
import { atMost, joinBlocks, textTable } from '../output/text.ts';
import { poolJson, remarksJson } from '../pools/json.ts';
import { changeTable } from '../pools/markdown.ts';
import { changeLines, labelled, paragraph } from '../pools/text.ts';
import { describeZones, factsOf, LABELS } from '../pools/words.ts';
import { forReading, HEADINGS, proposalHeadline, rowOf, SPARING, sentenceOf, sparingYaml } from './words.ts';

export function asText(report: WhatIfReport): string {
  const { pools, general } = groupRemarks(report);
  const blocks = [
    [colours.bold(paragraph(proposalHeadline(report)))],
    textTable(HEADINGS, report.pools.map(rowOf)),
    remarkLines(general),
    ...pools.map(({ pool, remarks }) => [
      colours.bold(paragraph(sentenceOf(pool))),
      ...planOf(pool).map(([label, text]) => labelled(label, text)),
      ...changeLines(forReading(pool.changes)),
      ...remarkLines(remarks),
      ...(pool.sparingPolicy
        ? [labelled('Hint', SPARING), ...sparingYaml(pool).map((line) => `            ${line}`)]
        : []),
    ]),
  ];
  return joinBlocks(blocks);
}

function planOf(pool: PoolImpact): [label: string, text: string][] {
  return factsOf(pool).filter(([label]) => label === 'Order' || label === 'Time');
}

function remarkLines(remarks: ShownRemark[]): string[] {
  return atMost(
    MOST_REMARKS,
    remarks.map((each) => labelled(...withLabel(each))),
  );
}

/** A pull request comment. What blocks the change is never folded away. */
export function asMarkdown(report: WhatIfReport): string {
  const { pools, general } = groupRemarks(report);
  const list = (remarks: [string, string][]): string =>
    atMost(
      MOST_REMARKS,
      remarks.map(([label, text]) => item(label, text)),
    ).join('\n');
  const isUrgent = ({ severity }: ShownRemark): boolean => severity !== 'note';
  const urgent = pools.flatMap(({ pool, remarks }) =>
    remarks
      .filter(isUrgent)
      .map(({ severity, message }) => ({ severity, message: `In pool ${pool.name}: ${message}` })),
  );
  return asComment([
    `**${markdownText(proposalHeadline(report))}**`,
    markdownTable(HEADINGS, report.pools.map(rowOf)),
    list([...urgent, ...general].map(withLabel)),
    ...pools.map(({ pool, remarks }) =>
      folded(pool.name, [
        markdownText(sentenceOf(pool)),
        list([...planOf(pool), ...remarks.filter((remark) => !isUrgent(remark)).map(withLabel)]),
        changeTable(forReading(pool.changes)),
        // Each line is indented and has no line break in it, so no name can close the fence.
        ...(pool.sparingPolicy ? [SPARING, ['```yaml', ...sparingYaml(pool), '```'].join('\n')] : []),
      ]),
    ),
  ]);
}

export function reportJson(report: WhatIfReport): object {
  const { pools, fails, remarks, notChecked, removalsChecked, snapshot } = report;
  const outcome = { verdict: proposalHeadline(report), pools: pools.map(poolJson), fails };
  return { ...outcome, ...remarksJson(remarks), notChecked, removalsChecked, snapshot };
}

/** How many remarks of one list are printed. */
const MOST_REMARKS = 20;

type ShownRemark = Pick<Remark, 'severity' | 'message'>;

interface Grouped {
  /** The pools that have something of their own to show. */
  pools: { pool: PoolImpact; remarks: ShownRemark[] }[];
  /** About the proposal, or the same for several pools. */
  general: ShownRemark[];
}

/** One worker config reaches most pools, so what holds for several of them is said once. */
function groupRemarks({ pools, remarks, notChecked }: WhatIfReport): Grouped {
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
  const zones = describeZones(pools.filter((pool) => forecastsOf(pool).length > 0));
  if (zones) general.push({ severity: 'note', message: zones });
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

function withLabel({ severity, message }: ShownRemark): [label: string, text: string] {
  return [LABELS[severity], message];
}
