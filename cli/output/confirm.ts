import { once } from 'node:events';
import { createInterface } from 'node:readline/promises';

/** A script is not asked. It can read the same warning with --dry-run. */
export async function isConfirmed(): Promise<boolean> {
  if (!process.stdin.isTTY) return true;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // A question is never answered if the input ends first, as with Ctrl-D.
  const ended = once(terminal, 'close').then(() => '');
  const answer = await Promise.race([terminal.question('Go on? Type yes: ').catch(() => ''), ended]);
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
