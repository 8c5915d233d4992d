import { distinct } from '../../shared/data.ts';
import type { Change } from '../../shared/rollouts/changes/changes.ts';
import type { Obstacle } from '../../shared/rollouts/obstacles/obstacle.ts';
import { printable } from '../../shared/text.ts';
import { andMore, atMost, joinBlocks } from '../output/blocks.ts';
import { colours } from '../output/colours.ts';
import { wrap } from '../output/wrap.ts';
import { notesOf } from './notes.ts';
import type { Outlook } from './outlook.ts';
import type { PoolsReport } from './read-pools.ts';
import { table, WIDTH } from './table.ts';
import { factsOf, shortCause, sourcesOf, summaryOf, valueLines, verdictOf } from './words.ts';

const GUTTER = 10;
const MOST_CHANGES = 20;
const MOST_OBSTACLES = 10;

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

function obstacleLines(pool: Outlook): string[] {
  const { blockers, warnings } = pool;
  const lines = (label: string, obstacles: Obstacle[]): string[] =>
    atMost(
      MOST_OBSTACLES,
      obstacles.map(({ message }) => message),
    ).map((message) => labelled(label, message));
  return [
    ...lines('Blocked', blockers),
    ...lines(
      'Warning',
      warnings.filter(({ brief }) => brief),
    ),
    ...atMost(MOST_OBSTACLES, notesOf([pool])).map((note) => labelled('Note', note)),
  ];
}

function onePool(pool: Outlook): string[][] {
  const facts = factsOf(pool).map(([label, text]) => labelled(label, text));
  return [[colours.bold(paragraph(verdictOf(pool)))], [...facts, ...changeLines(pool.changes)], obstacleLines(pool)];
}

function overview(pools: Outlook[]): string[][] {
  const times = pools.flatMap((pool) =>
    factsOf(pool).flatMap(([label, text]) => (label === 'Time' ? [labelled(label, `${pool.name}: ${text}`)] : [])),
  );
  const first =
    pools.find(({ state }) => state === 'stalled') ??
    pools.find((pool) => pool.state !== 'updated' || pool.warnings.some(({ brief }) => brief));
  return [
    [colours.bold(paragraph(summaryOf(pools)))],
    table(pools),
    [...times, ...atMost(MOST_OBSTACLES, notesOf(pools)).map((note) => labelled('Note', note))],
    first
      ? [
          paragraph(
            `To see the causes and what to do next, run this command again with the name of a pool, such as ${first.name}.`,
          ),
        ]
      : [],
  ];
}

export function asText({ pools, errors }: PoolsReport, { isOnePool = false, namesContexts = false } = {}): string {
  const heading = (context: string | null): string[][] =>
    namesContexts ? [[colours.bold(`Context ${printable(context ?? '')}`)]] : [];
  const blocks = [
    ...distinct(pools.map(({ context }) => context)).flatMap((context) => {
      const own = pools.filter((pool) => pool.context === context);
      return [...heading(context), ...(isOnePool ? own.flatMap(onePool) : overview(own))];
    }),
    ...errors.flatMap(({ context, message }) => [...heading(context), [colours.red(labelled('Error', message))]]),
  ];
  return joinBlocks(blocks);
}
