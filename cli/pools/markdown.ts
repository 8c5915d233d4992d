import type { Outlook } from '../../shared/pools/outlook/outlook.ts';
import type { Change } from '../../shared/rollouts/changes/changes.ts';
import { folded, item, markdownTable, markdownText } from '../output/markdown.ts';
import type { PoolsReport } from './looks.ts';
import { notesOf } from './notes.ts';
import {
  costCell,
  factsOf,
  inTheWay,
  LABELS,
  poolHeadline,
  shortCause,
  sourcesOf,
  summaryOf,
  valueLines,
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

function factList(pool: Outlook): string {
  return [
    ...factsOf(pool).map(([label, text]) => item(label, text)),
    ...pool.remarks.flatMap(({ severity, message }) => (severity === 'note' ? [] : item(LABELS[severity], message))),
    ...notesOf([pool]).map((note) => item('Note', note)),
  ].join('\n');
}

export function asMarkdown({ pools, errors }: PoolsReport, { isOnePool = false, namesContexts = false } = {}): string {
  const titleOf = ({ context, name }: Outlook): string => (namesContexts ? `${context}: ${name}` : name);
  const rows = pools.map((pool) => {
    const { total, left, atOnce } = pool.nodes;
    const done = pool.state === 'unknown' && left === 0 ? '?' : total - left;
    return [
      titleOf(pool),
      pool.state,
      `${done}/${total}`,
      left > 0 ? String(atOnce) : '',
      costCell(pool.forecast),
      inTheWay(pool),
    ];
  });
  const [only] = isOnePool && !namesContexts ? pools : [];
  const verdict = only ? poolHeadline(only) : summaryOf(pools);
  return [
    errors.map(({ context, message }) => item('Error', context ? `${context}: ${message}` : message)).join('\n'),
    pools.length > 0 && `**${markdownText(verdict)}**`,
    pools.length > 0 && markdownTable(['Pool', 'State', 'Nodes done', 'At once', 'Cost', 'In the way'], rows),
    ...pools
      .filter(({ state, remarks }) => state !== 'updated' || remarks.length > 0)
      .map((pool) =>
        folded(titleOf(pool), [markdownText(poolHeadline(pool)), factList(pool), changeTable(pool.changes)]),
      ),
  ]
    .filter(Boolean)
    .join('\n\n');
}
