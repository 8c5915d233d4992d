import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RunningFunction } from '../../sandbox/running-function.ts';
import { memoryOf } from '../support/resident-memory.ts';
import { tokenOf } from '../support/tokens.ts';
import { firstEvent } from './cold-start.ts';
import { accepted, limitRow, ratioRow, sideBySide, timed } from './tools.ts';
import { cnf, resource, startPoolPaused } from './warm.ts';

/** Installs `peer/` in the sandbox's folder, and gives a way to start it with the account of this function. */
function installPeer({ folder }, fn) {
  const cwd = join(folder, 'peer');
  cpSync(join(import.meta.dirname, 'peer'), cwd, { recursive: true });
  execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'], { cwd });
  // The stock client does not know the field `tokenFile`.
  const config = JSON.parse(readFileSync(fn.env.KUBECONFIG, 'utf8'));
  config.users[0].user = { token: tokenOf(fn) };
  const KUBECONFIG = join(cwd, 'kubeconfig');
  writeFileSync(KUBECONFIG, JSON.stringify(config));
  return () => new RunningFunction('the peer', { KUBECONFIG }, [process.execPath, join(cwd, 'function.mjs')]);
}

const event = (fn) => () => timed(() => accepted(fn.notify(cnf)));

export async function peer(sandbox) {
  const first = await startPoolPaused(sandbox);
  await event(first)();
  await sandbox.stopFunctions();
  const starts = [() => new RunningFunction(first.name, first.env), installPeer(sandbox, first)];
  const [ourStart, theirStart] = await sideBySide(21, 2, ...starts.map((start) => firstEvent(start, cnf)));

  const both = await Promise.all(starts.map((start) => start().ready));
  const memory = () => both.map((fn) => memoryOf(fn));
  try {
    await sideBySide(1, 0, ...both.map(event));
    const early = memory();
    const warm = await sideBySide(300, 200, ...both.map(event));
    const late = memory();
    await sandbox.admin.remove(resource);
    const withoutNuma = await sideBySide(300, 20, ...both.map(event));
    return [
      ratioRow('Cold start, pool-paused / the peer', ourStart, theirStart, 0.333),
      ratioRow('Warm event / the peer', ...warm, 1.5),
      ratioRow('  on a cluster without the NUMA operator', ...withoutNuma, 1.5),
      limitRow('Memory after the first event', early[0], 82, 'MiB'),
      ratioRow('  against the peer', ...early, 0.5, 'MiB'),
      ratioRow('  after 500 events', ...late, 0.5, 'MiB'),
    ];
  } finally {
    await Promise.all(both.map(({ child }) => child.stop()));
  }
}
