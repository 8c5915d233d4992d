import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PoolwardenError } from '../shared/errors.ts';

const TAIL_CHARS = 3000;

/**
 * Runs `script` if this process dies, even by SIGKILL. Call the returned function to cancel that.
 * A shell waits on a pipe from this process, and runs the script if the pipe closes without a line. The shell has its
 * own process group, so that Ctrl-C does not end it too.
 */
function runIfThisProcessDies(script: string, argument: string): () => void {
  const guard = spawn('/bin/sh', ['-c', `read _ || { ${script}; }`, argument], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  guard.stdin.on('error', () => {});
  return () => guard.stdin.end('\n');
}

export function temporaryFolder(parent = tmpdir()): { path: string; remove(): void } {
  const path = mkdtempSync(join(parent, 'poolwarden-'));
  const release = runIfThisProcessDies('sleep 1; rm -rf "$0"', path);
  return {
    path,
    remove() {
      rmSync(path, { recursive: true, force: true, maxRetries: 3 });
      release();
    },
  };
}

/** A child process that is killed when this process ends. */
export class Child {
  readonly process: ChildProcess;
  /** Resolves to the exit code, or to null after a signal or a failure to start. */
  readonly exited: Promise<number | null>;
  hasExited = false;
  /** The end of its output, for error messages. */
  tail = '';

  constructor(command: string, args: string[], env: NodeJS.ProcessEnv) {
    this.process = spawn(command, args, { env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
    const release = this.process.pid ? runIfThisProcessDies('kill -9 "$0"', String(this.process.pid)) : () => {};
    const keep = (output: unknown): void => {
      this.tail = (this.tail + String(output)).slice(-TAIL_CHARS);
    };
    this.process.stdout?.on('data', keep);
    this.process.stderr?.on('data', keep);
    this.process.on('error', keep).on('exit', release);
    this.exited = new Promise((resolve) =>
      this.process.on('close', (code) => {
        this.hasExited = true;
        resolve(code);
      }),
    );
  }

  stop(signal: NodeJS.Signals = 'SIGKILL'): Promise<number | null> {
    this.process.kill(signal);
    return this.exited;
  }
}

export async function waitFor<T>(
  what: string,
  probe: () => T | Promise<T>,
  limitMs = 30_000,
): Promise<Exclude<NonNullable<T>, false>> {
  const deadline = Date.now() + limitMs;
  for (;;) {
    const found = await probe();
    if (found) return found as Exclude<NonNullable<T>, false>;
    if (Date.now() > deadline)
      throw new PoolwardenError('Sandbox', `The sandbox gave up after waiting ${limitMs / 1000} seconds for ${what}.`);
    await sleep(40);
  }
}
