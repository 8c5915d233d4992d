import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../sandbox/package-files.ts';
import { runExample } from './run.ts';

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
