import type { Outlook } from '../../shared/pools/outlook/outlook.ts';
import type { Change } from '../../shared/rollouts/changes/changes.ts';
import { type Severity, withSeverity } from '../../shared/rollouts/remark.ts';
import { printable } from '../../shared/text.ts';
import { colours } from '../output/terminal.ts';
import { andMore, atMost, joinBlocks, wrap } from '../output/text.ts';
import type { PoolsReport } from './looks.ts';
import { notesOf } from './notes.ts';
import { table, WIDTH } from './table.ts';
import { blockersOf, factsOf, LABELS, poolHeadline, shortCause, sourcesOf, summaryOf, valueLines } from './words.ts';

const GUTTER = 10;
const MOST_CHANGES = 20;
const MOST_REMARKS = 10;

/** A label, and beside it text that is folded to the width of the table. */
export function labelled(label: string, text: string, indent = GUTTER): string {
  return label.padEnd(indent) + wrap(printable(text), ' '.repeat(indent), WIDTH).slice(indent);
}

export function paragraph(text: string): string {
  return labelled('', text, 0);
}

export function changeLines(changes: Change[]): string[] {
  const lines = changes.slice(0, MOST_CHANGES).flatMap((change, index) => {
    const actions = change.actions.length > 0 ? ` (${change.actions.join(', ')})` : '';
    const from = change.sources.length > 0 ? `, from ${sourcesOf(change)}` : '';
    const details = [...atMost(MOST_CHANGES, valueLines(change)), ...(change.note ? [change.note] : [])];
    return [
      labelled(index === 0 ? 'Because' : '', `${shortCause(change)}${actions}${from}`),
      ...details.map((detail) => labelled('', detail, GUTTER + 2)),
    ];
  });
  return changes.length > MOST_CHANGES ? [...lines, labelled('', andMore(changes.length - MOST_CHANGES))] : lines;
}

function remarkLines(pool: Outlook): string[] {
  const lines = (
    severity: Severity,
    messages = withSeverity(severity, pool.remarks).map(({ message }) => message),
  ): string[] => atMost(MOST_REMARKS, messages).map((message) => labelled(LABELS[severity], message));
  const blockers = blockersOf(pool, MOST_REMARKS).map(([label, text]) => labelled(label, text));
  return [...blockers, ...lines('warning'), ...lines('note', notesOf([pool]))];
}

function onePool(pool: Outlook): string[][] {
  const facts = factsOf(pool).map(([label, text]) => labelled(label, text));
  return [[colours.bold(paragraph(poolHeadline(pool)))], [...facts, ...changeLines(pool.changes)], remarkLines(pool)];
}

function overview(pools: Outlook[]): string[][] {
  const times = pools.flatMap((pool) =>
    factsOf(pool).flatMap(([label, text]) => (label === 'Time' ? [labelled(label, `${pool.name}: ${text}`)] : [])),
  );
  const first =
    pools.find(({ state }) => state === 'stalled') ??
    pools.find((pool) => pool.state !== 'updated' || withSeverity('warning', pool.remarks).length > 0);
  return [
    [colours.bold(paragraph(summaryOf(pools)))],
    table(pools),
    [...times, ...atMost(MOST_REMARKS, notesOf(pools)).map((note) => labelled('Note', note))],
    first
      ? [
          paragraph(
            `To see the causes and what to do next, run this command again with the name of a pool, such as ${first.name}.`,
          ),
        ]
      : [],
  ];
}

export function asText({ pools, errors }: PoolsReport, isOnePool: boolean): string {
  return joinBlocks([
    ...(isOnePool ? pools.flatMap(onePool) : overview(pools)),
    errors.map(({ message }) => colours.red(labelled('Error', message))),
  ]);
}
