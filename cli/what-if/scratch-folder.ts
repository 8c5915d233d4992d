import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { killTools } from '../run-tool.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'];

/** Calls `use` with a temporary folder, which is removed even if the command is interrupted. */
export async function withScratchFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  let folder = '';
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  const onSignal = (signal: NodeJS.Signals): void => {
    // A git that went on would make the folder again.
    killTools();
    remove();
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.once(signal, onSignal);
  try {
    folder = mkdtempSync(join(tmpdir(), 'poolwarden-base-'));
    return await use(realpathSync(folder));
  } finally {
    remove();
    // A signal that came while the process was busy is lost, unless its listener stays for a whole turn of the loop.
    await setImmediate();
    await setImmediate();
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}
