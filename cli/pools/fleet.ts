import { distinct, grouped } from '../../shared/data.ts';
import { byCluster, type FailOn, worstProblemOf } from '../../shared/pools/outlook/judge.ts';
import type { Outlook } from '../../shared/pools/outlook/outlook.ts';
import { clip, counted, listed } from '../../shared/text.ts';
import { asComment, item, markdownTable, markdownText } from '../output/markdown.ts';
import { colours } from '../output/terminal.ts';
import { atMost, joinBlocks, textTable } from '../output/text.ts';
import type { PoolsReport } from './looks.ts';
import { labelled, paragraph } from './text.ts';
import { costCell, notesOf } from './words.ts';

const CALMLY_PAUSED = 'waiting for a window, a canary or an image';

const HEADINGS = ['Context', 'State', 'What needs attention'];
const MOST_NOTES = 10;
const LONGEST_CELL = 300;

interface FleetWords {
  total: string;
  rows: string[][];
  /** About the clusters that have no row. */
  rest: string;
  notes: string[];
}

/** The answer of `--all-contexts`. Each format escapes these words in its own way. */
function wordsOf({ pools, errors }: PoolsReport, failOn: FailOn | undefined): FleetWords {
  const clusters = byCluster(pools, failOn);
  const troubled = clusters.filter((cluster) => cluster.troubled.length > 0);
  const calm = clusters.filter((cluster) => !troubled.includes(cluster));
  const need = (count: number): string => (count === 1 ? 'needs' : 'need');
  const unread = errors.length > 0 ? `, and ${errors.length} could not be read` : '';
  const counts = distinct(calm.map(({ state }) => state)).map(
    (state) =>
      `${calm.filter((cluster) => cluster.state === state).length} ${state === 'paused' ? CALMLY_PAUSED : state}`,
  );
  const others = counted(calm.length, troubled.length + errors.length > 0 ? 'other cluster' : 'cluster');
  return {
    total: `Of ${counted(clusters.length + errors.length, 'cluster')}, ${troubled.length} ${need(troubled.length)} attention${unread}.`,
    rows: [
      ...errors.map(({ context, message }) => [context ?? '', 'error', clip(message, LONGEST_CELL)]),
      ...troubled.flatMap((cluster) => cluster.troubled.map(rowOf)),
    ],
    rest: calm.length > 0 ? `${others} ${need(calm.length)} no attention: ${counts.join(', ')}.` : '',
    notes: atMost(MOST_NOTES, notesByCluster(pools)),
  };
}

function rowOf(pool: Outlook): string[] {
  const { context, name, state, forecast } = pool;
  const cost = forecast ? `a change is pending (${costCell(forecast)})` : 'its state is unknown';
  const worst = worstProblemOf(pool);
  return [context ?? '', state, `${name}: ${clip(worst ? (worst.brief ?? worst.message) : cost, LONGEST_CELL)}`];
}

/** A note that several clusters share is given once, with all their names. */
function notesByCluster(pools: Outlook[]): string[] {
  const notes = [...grouped(pools, ({ context }) => context ?? '')].flatMap(([context, own]) =>
    notesOf(own).map((note) => ({ context, note })),
  );
  return [...grouped(notes, ({ note }) => note)].map(
    ([note, each]) =>
      `${listed(
        each.map(({ context }) => context),
        3,
      )}: ${note}`,
  );
}

const NEXT = 'To see the causes and what to do next: poolwarden pools POOL --context CONTEXT';

/** A row is never folded, so that `grep` finds a cluster whole. */
export function fleetAsText(report: PoolsReport, failOn: FailOn | undefined): string {
  const { total, rows, rest, notes } = wordsOf(report, failOn);
  return joinBlocks([
    [colours.bold(paragraph(total))],
    rows.length > 0 ? textTable(HEADINGS, rows) : [],
    rest ? [paragraph(rest)] : [],
    notes.map((note) => labelled('Note', note)),
    rows.length > report.errors.length ? [paragraph(NEXT)] : [],
  ]);
}

export function fleetAsMarkdown(report: PoolsReport, failOn: FailOn | undefined): string {
  const { total, rows, rest, notes } = wordsOf(report, failOn);
  return asComment([
    `**${markdownText(total)}**`,
    rows.length > 0 ? markdownTable(HEADINGS, rows) : '',
    markdownText(rest),
    notes.map((note) => item('Note', note)).join('\n'),
  ]);
}
