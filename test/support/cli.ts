import { execFile } from 'node:child_process';
import { launcher } from '../../sandbox/package-files.ts';

/** Runs the built command with only the environment given. If a signal ends it, `code` is the signal's name. */
export function poolwarden(args, env = {}, input = '') {
  return new Promise((resolve) => {
    const options = { env: { HOME: '/nonexistent', PATH: '/nonexistent', ...env }, maxBuffer: 1 << 28 };
    const child = execFile(process.execPath, [launcher(), ...args], options, (error, stdout, stderr) => {
      const json = args.includes('json') && stdout ? JSON.parse(stdout) : undefined;
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr, json, results: json?.results });
    });
    child.stdin.on('error', () => {}).end(input);
  });
}

export const verdicts = (results) =>
  results.map(({ rule, key, outcome, reason }) => `${rule} ${key} ${outcome} ${reason}`);
