import { execFile } from 'node:child_process';
import { launcher } from '../package-files.ts';
import type { Stage } from './stage.ts';

/** Runs a command as a person would, and gives what it printed whatever its exit code. */
export function poolwarden({ sandbox }: Stage, ...words: string[]): Promise<string> {
  const args = [launcher(), ...words, '--kubeconfig', sandbox.kubeconfig];
  return new Promise((resolve) =>
    execFile(process.execPath, args, { env: {} }, (_, stdout, stderr) => resolve(stdout + stderr)),
  );
}
