import type { Outlook } from '../../shared/pools/outlook/outlook.ts';
import type { Change } from '../../shared/rollouts/changes/changes.ts';
import { withSeverity } from '../../shared/rollouts/remark.ts';
import { asComment, folded, item, markdownTable, markdownText } from '../output/markdown.ts';
import { atMost } from '../output/text.ts';
import type { PoolsReport } from './looks.ts';
import {
  blockersOf,
  costCell,
  factsOf,
  inTheWay,
  LABELS,
  notesBelowTable,
  poolHeadline,
  shortCause,
  sourcesOf,
  summaryOf,
  valueLines,
  whenCell,
} from './words.ts';

export function changeTable(changes: Change[]): string {
  const rows = changes.map((change) => [
    shortCause(change),
    change.actions.join(', ') || 'unknown',
    valueLines(change).join('; '),
    [sourcesOf(change), change.note].filter(Boolean).join('. '),
  ]);
  return rows.length > 0 ? markdownTable(['Change', 'Action', 'Values', 'From'], rows) : '';
}

const MOST_REMARKS = 10;

function factList(pool: Outlook): string {
  return [
    ...factsOf(pool).map(([label, text]) => item(label, text)),
    ...blockersOf(pool, MOST_REMARKS).map(([label, text]) => item(label, text)),
    ...atMost(
      MOST_REMARKS,
      withSeverity('warning', pool.remarks).map(({ message }) => message),
    ).map((text) => item(LABELS.warning, text)),
  ].join('\n');
}

export function asMarkdown({ pools, errors }: PoolsReport, isOnePool: boolean): string {
  const rows = pools.map((pool) => {
    const { total, left, atOnce } = pool.nodes;
    const done = pool.state === 'unknown' && left === 0 ? '?' : total - left;
    return [
      pool.name,
      pool.state,
      `${done}/${total}`,
      left > 0 ? String(atOnce) : '',
      costCell(pool.forecast),
      whenCell(pool),
      inTheWay(pool),
    ];
  });
  const [only] = isOnePool ? pools : [];
  const verdict = only ? poolHeadline(only) : summaryOf(pools);
  return asComment([
    errors.map(({ message }) => item('Error', message)).join('\n'),
    `**${markdownText(verdict)}**`,
    markdownTable(['Pool', 'State', 'Nodes done', 'At once', 'Cost', 'When', 'In the way'], rows),
    atMost(MOST_REMARKS, notesBelowTable(pools))
      .map((note) => item('Note', note))
      .join('\n'),
    ...pools
      .filter(({ state, remarks }) => state !== 'updated' || remarks.some(({ severity }) => severity !== 'note'))
      .map((pool) => folded(pool.name, [markdownText(poolHeadline(pool)), factList(pool), changeTable(pool.changes)])),
  ]);
}
