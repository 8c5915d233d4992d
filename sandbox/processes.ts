import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PoolwardenError } from '../shared/errors.ts';

const TAIL_CHARS = 3000;

/**
 * Runs `script` if this process dies, even by SIGKILL, before the returned function is called: a shell waits on a
 * pipe from us. It has its own process group, so that Ctrl-C does not take it too.
 */
function onOurDeath(script: string, argument: string): () => void {
  const guard = spawn('/bin/sh', ['-c', `read _ || { ${script}; }`, argument], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  guard.stdin.on('error', () => {});
  return () => guard.stdin.end('\n');
}

export function temporaryFolder(parent = tmpdir()): { path: string; remove(): void } {
  const path = mkdtempSync(join(parent, 'poolwarden-'));
  const release = onOurDeath('sleep 1; rm -rf "$0"', path);
  return {
    path,
    remove() {
      rmSync(path, { recursive: true, force: true, maxRetries: 3 });
      release();
    },
  };
}

/** A child process that cannot outlive us. */
export class Child {
  readonly process: ChildProcess;
  /** Resolves to the exit code, or to null after a signal or a failure to start. */
  readonly exited: Promise<number | null>;
  hasExited = false;
  /** The end of its output, for error messages. */
  tail = '';

  constructor(command: string, args: string[], env: NodeJS.ProcessEnv) {
    this.process = spawn(command, args, { env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
    const release = this.process.pid ? onOurDeath('kill -9 "$0"', String(this.process.pid)) : () => {};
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
    if (Date.now() > deadline) throw new PoolwardenError('Sandbox', `Waited ${limitMs / 1000} s in vain for ${what}.`);
    await sleep(40);
  }
}
