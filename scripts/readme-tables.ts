import { functions, rules } from '../functions/index.ts';

const GENERATED = /(<!-- generated: rules -->\n).*?(<!-- end -->)/s;

/** The README, with its table of rules as the code has them. */
export function withRuleTable(readme: string): string {
  const rows = rules.map((rule) => {
    const runBy = functions.filter(({ routes }) => routes.some((route) => route.rule === rule));
    const names = runBy.map(({ name }) => `\`${name}\``).join(', ');
    return [`[\`${rule.name}\`](docs/rules/${rule.name}.md)`, rule.summary, names];
  });
  const table = markdownTable(['Rule', 'What it keeps true, or reports', 'Runs in'], rows);
  return readme.replace(GENERATED, (_, start: string, end: string) => `${start}\n${table}\n\n${end}`);
}

/** With its columns aligned, as the formatter wants them. */
function markdownTable(head: string[], rows: string[][]): string {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column]?.length ?? 0)));
  const line = (cells: string[]): string =>
    `| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' | ')} |`;
  return [head, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}
