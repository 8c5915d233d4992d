import { type Login, type Plugin, runPlugin } from './exec-plugin.ts';

/** A command makes many calls. If logging in does not help, the person is not asked again for each of them. */
const REST_MS = 10_000;

interface Run {
  result: Promise<Login>;
  login?: Login;
  /** Infinity while the plugin runs. */
  usableUntil: number;
  /** Until then a 401 does not start another run. */
  restsUntil: number;
}

/** By all that a plugin is told, so contexts with the same user share a login. Nothing is written to disk. */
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
  const isRefused = !!refused && last?.login === refused && Date.now() >= last.restsUntil;
  if (last && !isRefused && Date.now() < last.usableUntil) return last.result;

  const run: Run = { result: runPlugin(plugin, cluster, env), usableUntil: Infinity, restsUntil: 0 };
  run.result.then(
    (login) => {
      run.login = login;
      run.usableUntil = login.expiresAt;
      if (isRefused) run.restsUntil = Date.now() + REST_MS;
    },
    () => {
      run.usableUntil = Date.now() + REST_MS;
    },
  );
  runs.set(key, run);
  return run.result;
}
