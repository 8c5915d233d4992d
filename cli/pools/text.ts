import type { Outlook, State } from '../../shared/pools/outlook/outlook.ts';
import type { Change } from '../../shared/rollouts/changes/changes.ts';
import { type Severity, withSeverity } from '../../shared/rollouts/remark.ts';
import { clip, printable } from '../../shared/text.ts';
import { colours } from '../output/terminal.ts';
import { andMore, atMost, fold, joinBlocks, padColumns, wrap } from '../output/text.ts';
import type { PoolsReport } from './looks.ts';
import {
  blockersOf,
  costCell,
  factsOf,
  inTheWay,
  LABELS,
  notesBelowTable,
  notesOf,
  poolHeadline,
  shortCause,
  sourcesOf,
  summaryOf,
  valueLines,
  whenCell,
} from './words.ts';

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
    [...times, ...atMost(MOST_REMARKS, notesBelowTable(pools)).map((note) => labelled('Note', note))],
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

const WIDTH = 80;
/** With dates in it the table grows beyond its width, rather than leave less than this for what is in the way. */
const LEAST_ROOM = 24;
const BAR = 8;
/** A longer name gets a line of its own, so that it stays whole and the table stays narrow. */
const LONGEST_NAME = 16;
const HEADINGS = ['POOL', 'STATE', 'NODES', 'AT ONCE', 'COST', 'WHEN'];

const STATE_COLOUR: Record<State, (text: string) => string> = {
  stalled: colours.red,
  unknown: colours.yellow,
  paused: colours.yellow,
  updating: colours.cyan,
  updated: colours.green,
};

/** A bar is full only when every node is done, and empty only when none is. */
function progress({ nodes: { total, left }, state }: Outlook): string {
  if (state === 'unknown' && left === 0) return `${'?'.repeat(BAR)} ?/${total}`;
  const done = Math.max(total - left, 0);
  const filled = done === total ? BAR : Math.max(Math.floor((BAR * done) / total), Math.min(done, 1));
  return `${'█'.repeat(filled)}${'░'.repeat(BAR - filled)} ${done}/${total}`;
}

function cellsOf(pool: Outlook): string[] {
  const { name, state, nodes, forecast } = pool;
  const shownName = printable(name).length > LONGEST_NAME ? '' : printable(name);
  return [
    shownName,
    state,
    progress(pool),
    nodes.left > 0 ? String(nodes.atOnce) : '',
    costCell(forecast),
    printable(whenCell(pool)),
  ];
}

export function table(pools: Outlook[]): string[] {
  const [headings = [], ...rows] = padColumns([HEADINGS, ...pools.map(cellsOf)]);
  const used = headings.join('').length;
  const room = Math.max(WIDTH - used, LEAST_ROOM);
  const lines = pools.flatMap((pool, index) => {
    const [name, state = '', ...others] = rows[index] ?? [];
    const trouble = clip(
      printable(inTheWay(pool) || (pool.paused && pool.state === 'updated' ? 'paused' : '')),
      2 * WIDTH,
    );
    // A long node name would be cut up in the column, so then the words get the whole width below the row.
    const beside = fold(trouble, room);
    const fits = beside.length <= 3 && beside.every((line) => line.length <= room);
    const below = fits
      ? beside.slice(1).map((line) => ' '.repeat(used) + line)
      : fold(trouble, WIDTH - 2, { cutsWords: true }).map((line) => `  ${line}`);
    return [
      ...(name?.trim() ? [] : [printable(pool.name)]),
      [name, STATE_COLOUR[pool.state](state), ...others, fits ? beside[0] : 'see below'].join('').trimEnd(),
      ...below,
    ];
  });
  return [colours.bold(`${headings.join('')}IN THE WAY`), ...lines];
}
