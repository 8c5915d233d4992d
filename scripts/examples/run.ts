import { spawnSync } from 'node:child_process';
import { launcher, packageRoot } from '../../sandbox/package-files.ts';

/**
 * Runs one line of the manual as a reader would, in the root of the checkout, with the built command. It gets no
 * kubeconfig and none of the caller's settings, so it reaches no cluster and prints the same on every machine.
 */
export function runExample(line: string, { inColour = false } = {}): { code: number | null; output: string } {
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
