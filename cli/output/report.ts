import { structuredPatch } from 'diff';
import { parseJson } from '../../shared/data.ts';
import type { Change } from '../../shared/engine/plan.ts';
import { EVERY_KEY, type Report, type ReportedWrite, type Result } from '../../shared/engine/report.ts';
import { endedIn } from '../../shared/engine/verdict.ts';
import { OUTCOMES } from '../../shared/ledger/format.ts';
import { counted, listed, printable } from '../../shared/text.ts';
import { colours, outcomeColour, printJson } from './terminal.ts';
import { joinBlocks, wrap } from './text.ts';

const INDENT = ' '.repeat(10);

export function printReport(report: Report, format: 'text' | 'json' = 'text'): void {
  if (format === 'json') printJson(report);
  else console.log(renderReport(report));
}

function renderReport({ results }: Report): string {
  if (results.length === 0) return 'Nothing to do: no object that these rules look after was found.';
  // Keys with the same message share one entry, so that five hundred healthy nodes do not fill the screen.
  const groups = new Map<string, { result: Result; keys: string[] }>();
  for (const result of results.filter((each) => !endedIn(each, 'NotChecked'))) {
    const id = JSON.stringify([result.rule, result.outcome, result.message, result.writes.length > 0 && result.key]);
    const group = groups.get(id) ?? { result, keys: [] };
    groups.set(id, group);
    if (result.key !== EVERY_KEY) group.keys.push(result.key);
  }
  const entries = [...groups.values()].flatMap(({ result, keys }) => [
    ...renderVerdict(result, `${result.rule} ${listed(keys, 4)}`.trim()),
    ...result.writes.flatMap(renderWrite),
  ]);
  const skipped = results
    .filter((each) => endedIn(each, 'NotChecked'))
    .map(({ rule, message }) => colours.dim(printable(`${rule}: ${message}`)));
  return joinBlocks([entries, skipped, [summarise(results)]]);
}

export function renderVerdict(verdict: Pick<Result, 'outcome' | 'reason' | 'message'>, title: string): string[] {
  const { outcome, reason, message } = verdict;
  const label = outcomeColour[outcome](outcome.padEnd(INDENT.length));
  return [`${label}${colours.bold(printable(title))}  ${printable(reason)}`, wrap(printable(message), INDENT)];
}

export function describeWrite(
  write: { verb: string } & Pick<ReportedWrite, 'kind' | 'namespace' | 'name' | 'subresource'>,
): string {
  const { verb, kind, namespace, name, subresource } = write;
  return printable(
    `${verb} ${kind} ${namespace ? `${namespace}/` : ''}${name}${subresource ? ` (${subresource})` : ''}`,
  );
}

function renderWrite(write: ReportedWrite): string[] {
  const diff = write.changes.flatMap(renderChange).map((line) => `${INDENT}  ${line}`);
  return [INDENT + colours.bold(describeWrite(write)), ...diff];
}

function renderChange({ label, before, after }: Change): string[] {
  const { hunks } = structuredPatch('', '', asLines(before), asLines(after), '', '', { context: 2 });
  const lines = hunks.flatMap((hunk, index) => (index === 0 ? hunk.lines : [' ...', ...hunk.lines]));
  const painters: Record<string, (line: string) => string> = { '+': colours.green, '-': colours.red };
  const paint = (line: string): string => (painters[line.charAt(0)] ?? colours.dim)(printable(line));
  return [`${printable(label)}:`, ...lines.map((line) => `  ${paint(line)}`)];
}

/** Compact JSON gets a line for each field, so that the diff shows which one changed. */
function asLines(content: string): string {
  const json = content.startsWith('{') ? parseJson(content) : undefined;
  const fields = Object.entries(json ?? {}).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  const lines = fields.length > 0 ? fields.join('\n') : content;
  return lines === '' || lines.endsWith('\n') ? lines : `${lines}\n`;
}

function summarise(results: Result[]): string {
  const checked = results.filter((each) => !endedIn(each, 'NotChecked'));
  const counts = OUTCOMES.flatMap((outcome) => {
    const count = checked.filter((result) => result.outcome === outcome).length;
    return count > 0 ? [`${count} ${outcome}`] : [];
  });
  const skipped = results.length - checked.length;
  return `${[...counts, ...(skipped > 0 ? [`${counted(skipped, 'rule')} not checked`] : [])].join(', ')}.`;
}
