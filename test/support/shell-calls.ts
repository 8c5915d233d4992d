import { execFileSync } from 'node:child_process';

/**
 * The commands that a shell script would start, each as its words. Bash itself does the quoting, loops and pipes.
 * Each of `programs` is replaced by a recorder, and any other program is an error. A recorder prints one word, so that a
 * loop over its output runs once.
 */
export function callsOf(script, programs, cwd) {
  const recorders = programs.map((name) => `${name}() { record ${name} "$@"; }`);
  const prelude = [
    'set -eu; exec 3>&1 >/dev/null; PATH=/nonexistent',
    `record() { local IFS=$'\\x1f' words; words="$*"; printf '%s\\0' "\${words//$'\\n'/ }" >&3; trap '' PIPE; echo word 2>/dev/null || true; }`,
    ...recorders,
  ];
  const env = { PATH: process.env.PATH, HOME: cwd };
  const recorded = execFileSync('bash', ['--norc', '-o', 'pipefail', '-c', [...prelude, script].join('\n')], {
    cwd,
    env,
    encoding: 'utf8',
    stdio: 'pipe',
  });
  return recorded
    .split('\0')
    .filter(Boolean)
    .map((call) => call.split('\x1f'));
}
