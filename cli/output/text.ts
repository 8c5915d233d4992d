import { MINUTE_MS } from '../../shared/clock.ts';
import { counted, printable } from '../../shared/text.ts';
import { colours } from './terminal.ts';

/** Puts an empty line between blocks of lines. An empty block is left out. */
export function joinBlocks(blocks: string[][]): string {
  return blocks.flatMap((lines) => (lines.length > 0 ? [lines.join('\n')] : [])).join('\n\n');
}

export function andMore(count: number): string {
  return `and ${count} more (see -o json)`;
}

export function atMost(most: number, lines: string[]): string[] {
  return lines.length > most ? [...lines.slice(0, most), andMore(lines.length - most)] : lines;
}

const MAX_WIDTH = 110;

/** Indents a message, and on a terminal folds it. The command that may end it stays on one line, to be copied. */
export function wrap(message: string, indent: string, columns: number | undefined = process.stdout.columns): string {
  if (!columns) return indent + message;
  const [, prose = message, command] = /^(.*?:) ((?:oc|poolwarden) .*)$/.exec(message) ?? [];
  const width = Math.max(Math.min(columns, MAX_WIDTH) - indent.length, 30);
  return [...fold(prose, width), ...(command ? [`  ${command}`] : [])].map((line) => indent + line).join('\n');
}

/** Breaks text into lines at spaces. A word that is longer than a line stays whole, unless `cutsWords` is set. */
export function fold(text: string, width: number, { cutsWords = false } = {}): string[] {
  const longWord = cutsWords ? `\\S{1,${width}}` : '\\S+';
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|${longWord}`, 'g')) ?? [];
}

/** Such as "1 hour 5 minutes". It rounds up to a minute. */
export function duration(exactMinutes: number): string {
  const minutes = Math.ceil(exactMinutes);
  const hours = Math.floor(minutes / 60);
  const rest = minutes % 60;
  return [hours && counted(hours, 'hour'), rest && counted(rest, 'minute')].filter(Boolean).join(' ');
}

/** How long ago, such as "45 min" or "3 days". It rounds down. */
export function age(since: string, now = Date.now()): string {
  const minutes = Math.max(Math.floor((now - Date.parse(since)) / MINUTE_MS), 0);
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} hours` : `${Math.floor(minutes / (24 * 60))} days`;
}

/** Pads each cell to the width of its column, and two spaces more. */
export function padColumns(rows: string[][]): string[][] {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)) + 2) ?? [];
  return rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)));
}

/** The lines of a table, with its headings in bold capitals. */
export function textTable(headings: string[], rows: string[][]): string[] {
  const cells = [headings.map((heading) => heading.toUpperCase()), ...rows.map((row) => row.map(printable))];
  const [heading = '', ...lines] = padColumns(cells).map((row) => row.join('').trimEnd());
  return [colours.bold(heading), ...lines];
}
