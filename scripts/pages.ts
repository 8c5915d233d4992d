import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { functions, rules } from '../functions/index.ts';
import { launcher, packageRoot } from '../sandbox/package-files.ts';

const CONSOLE_BLOCK = /^(```console\n)(.*?)^(```)$/gms;

/** The pages whose `console` blocks are filled with real output. */
export function pagesWithExamples(): string[] {
  const guides = readdirSync(join(packageRoot(), 'docs/guides')).filter((name) => name.endsWith('.md'));
  return ['README.md', ...guides.sort().map((name) => `docs/guides/${name}`)];
}

/**
 * The page, with what each `$ command` of its `console` blocks prints today. A command must exit 0, unless its line ends
 * with a comment such as `# exits 1`. The author writes that comment, so that a changed result is never accepted unseen.
 */
export function withRealOutput(page: string): string {
  return page.replace(CONSOLE_BLOCK, (_, open: string, body: string, close: string) => {
    const lines = body.split('\n').filter((line) => line.startsWith('$ '));
    if (lines.length === 0) throw new Error(`A console block has no line that begins with "$ ":\n${body}`);
    return open + lines.map((line) => `${line}\n${outputOf(line.slice(2))}`).join('\n') + close;
  });
}

export function outputOf(command: string, options?: { inColour: boolean }): string {
  const expected = Number(/# exits (\d+)$/.exec(command)?.[1] ?? 0);
  const { code, output } = runExample(command, options);
  if (code !== expected) throw new Error(`This example exits ${code}, not ${expected}: ${command}\n${output}`);
  return output;
}

/**
 * Runs one line of the manual as a reader would, in the root of the checkout, with the built command. It gets no
 * kubeconfig and none of the caller's settings, so it reaches no cluster and prints the same on every machine.
 */
function runExample(line: string, { inColour = false } = {}): { code: number | null; output: string } {
  const script = `exec 2>&1; poolwarden() { "$NODE" "$LAUNCHER" "$@"; }; ${line}`;
  const { status, stdout, error } = spawnSync('bash', ['--norc', '-o', 'pipefail', '-c', script], {
    cwd: packageRoot(),
    encoding: 'utf8',
    env: {
      PATH: process.env.PATH,
      HOME: '/nonexistent',
      NODE: process.execPath,
      LAUNCHER: launcher(),
      ...(inColour && { FORCE_COLOR: '1' }),
    },
  });
  if (error) throw error;
  return { code: status, output: stdout };
}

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
