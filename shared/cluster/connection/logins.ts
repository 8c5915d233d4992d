import { type Login, type Plugin, runPlugin } from './exec-plugin.ts';

/**
 * How long a plugin is not run again after it failed, or after its new login was refused too. A command makes many
 * calls, and the person must not be asked to log in for each of them.
 */
const COOL_DOWN_MS = 10_000;

interface Run {
  result: Promise<Login>;
  login?: Login;
  /** Infinity while the plugin runs. */
  usableUntil: number;
  /** Until then a 401 does not start another run. */
  coolsDownUntil: number;
}

/** The key is the plugin's whole input, so contexts with the same user share a login. Nothing is written to disk. */
const runs = new Map<string, Run>();

/** Runs the plugin only if there is no login yet, or it has expired, or it is the one that was `refused`. */
export function logIn(
  plugin: Plugin,
  cluster: object | undefined,
  env: NodeJS.ProcessEnv,
  refused?: Login,
): Promise<Login> {
  const key = JSON.stringify([plugin, cluster]);
  const last = runs.get(key);
  const isRefused = !!refused && last?.login === refused && Date.now() >= last.coolsDownUntil;
  if (last && !isRefused && Date.now() < last.usableUntil) return last.result;

  const run: Run = { result: runPlugin(plugin, cluster, env), usableUntil: Infinity, coolsDownUntil: 0 };
  run.result.then(
    (login) => {
      run.login = login;
      run.usableUntil = login.expiresAt;
      if (isRefused) run.coolsDownUntil = Date.now() + COOL_DOWN_MS;
    },
    () => {
      // In a watch of many clusters, a plugin that hangs must not slow every reading.
      run.usableUntil = Date.now() + Math.max(COOL_DOWN_MS, 6 * (plugin.limitMs ?? 0));
    },
  );
  runs.set(key, run);
  return run.result;
}
