import { execFile } from 'node:child_process';
import { launcher, packageRoot } from '../package-files.ts';
import type { Sandbox } from '../sandbox.ts';

/** Runs a command as a person would, and gives what it printed whatever its exit code. */
export function poolwarden({ sandbox }: { sandbox: Sandbox }, ...words: string[]): Promise<string> {
  const args = [launcher(), ...words, '--kubeconfig', sandbox.kubeconfig];
  return new Promise((resolve) =>
    execFile(process.execPath, args, { env: {}, cwd: packageRoot() }, (_, stdout, stderr) => resolve(stdout + stderr)),
  );
}
