import type { ChildProcess } from 'node:child_process';
import * as z from 'zod';
import { parseJson } from '../../data.ts';
import { firstIssue, messageOf } from '../../errors.ts';
import { text } from '../../openshift/meta.ts';

/** The `exec` section of a kubeconfig's user. */
export interface Plugin {
  command: string;
  args: string[];
  env: { name: string; value?: string | null }[];
  apiVersion: string;
  installHint: string;
  provideClusterInfo: boolean;
  interactiveMode: 'Never' | 'IfAvailable' | 'Always' | '';
  /** Poolwarden's own setting. Without it there is no time limit, as a person may be logging in with a browser. */
  limitMs?: number;
}

export interface Login {
  token: string;
  cert: string;
  key: string;
  expiresAt: number;
}

const DEFAULT_VERSION = 'client.authentication.k8s.io/v1beta1';

/** Plugins that may ask a question take turns at the terminal. */
let terminalIsFree: Promise<unknown> = Promise.resolve();

async function runPlugin(plugin: Plugin, cluster: object | undefined, env: NodeJS.ProcessEnv): Promise<Login> {
  // While one plugin has the terminal, the others wait for it.
  const wantsTerminal = plugin.limitMs ? plugin.interactiveMode === 'Always' : plugin.interactiveMode !== 'Never';
  const interactive = wantsTerminal && process.getBuiltinModule('node:tty').isatty(0);
  if (plugin.interactiveMode === 'Always' && !interactive) {
    const problem = 'has interactiveMode Always, but standard input is not a terminal';
    throw failure(plugin, `${problem}. Run the command in a terminal, with nothing piped into it.`);
  }
  const apiVersion = plugin.apiVersion || DEFAULT_VERSION;
  const pluginEnv = {
    ...env,
    ...Object.fromEntries(plugin.env.map(({ name, value }) => [name, value ?? ''])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec: { cluster, interactive } }),
  };
  const run = (): Promise<string> => outputOf(plugin, pluginEnv, interactive);
  const output = interactive ? terminalIsFree.then(run, run) : run();
  if (interactive) terminalIsFree = output;
  return loginIn(await output, plugin);
}

function outputOf(plugin: Plugin, env: NodeJS.ProcessEnv, interactive: boolean): Promise<string> {
  const { spawn } = process.getBuiltinModule('node:child_process');
  return new Promise((resolve, reject) => {
    // Standard error is where a login URL appears.
    const child = spawn(plugin.command, plugin.args, {
      env,
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
      detached: !!plugin.limitMs && !interactive,
    });
    if (plugin.limitMs) {
      const late = tooLate(plugin.limitMs / 1000);
      endAfter(plugin.limitMs, child, !interactive, () => reject(failure(plugin, late)));
    }
    const chunks: Buffer[] = [];
    child.stdout.on('data', (chunk: Buffer) => chunks.push(chunk));
    child.on('error', (error) => reject(failure(plugin, whyNotStarted(plugin, error), error)));
    child.on('close', (code, signal) => {
      if (code === 0) return resolve(Buffer.concat(chunks).toString());
      const end = signal ? `was ended by ${signal}` : `failed with exit code ${code}`;
      reject(failure(plugin, `${end}. See what it wrote to standard error, or log in again.`));
    });
  });
}

/** A plugin is often a script, so its whole process group is ended. Ctrl-C does not reach such a group by itself. */
function endAfter(ms: number, child: ChildProcess, hasOwnGroup: boolean, onLate: () => void): void {
  const { pid } = child;
  if (!pid) return;
  const end = (): void => {
    child.stdout?.destroy();
    try {
      process.kill(hasOwnGroup ? -pid : pid, 'SIGKILL');
    } catch {
      // It has just ended by itself.
    }
  };
  const timer = setTimeout(() => {
    onLate();
    end();
  }, ms);
  const signals = ['SIGINT', 'SIGTERM'] as const;
  const onSignal = (signal: NodeJS.Signals): void => {
    end();
    process.kill(process.pid, signal);
  };
  process.setMaxListeners(0);
  for (const signal of signals) process.once(signal, onSignal);
  child.on('close', () => {
    clearTimeout(timer);
    for (const signal of signals) process.off(signal, onSignal);
  });
}

function whyNotStarted({ installHint }: Plugin, error: NodeJS.ErrnoException): string {
  if (error.code === 'EACCES') return 'is not executable. Check its permissions.';
  if (error.code !== 'ENOENT') return `cannot be started: ${messageOf(error)}.`;
  return `was not found. ${installHint.trim() || 'Install it, or correct "command" in the kubeconfig.'}`;
}

/** No message quotes the output, which may hold a token. */
function loginIn(output: string, plugin: Plugin): Login {
  const status = z.object({
    token: text,
    clientCertificateData: text,
    clientKeyData: text,
    expirationTimestamp: text.refine((time) => !time || !Number.isNaN(Date.parse(time)), 'Expected a time'),
  });
  const invalid = (why: string): Error =>
    failure(plugin, `printed no valid ExecCredential (${why}). Check its "args" in the kubeconfig.`);
  const json = parseJson(output);
  if (json === undefined) throw invalid('its output is not JSON');
  const { data, error } = z.object({ status }).safeParse(json);
  if (error) throw invalid(firstIssue(error));
  const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp } = data.status;
  if (!cert !== !key) throw invalid('it has only one of a client certificate and its key');
  if (!token && !cert) throw invalid('it has no token and no client certificate');
  return { token, cert, key, expiresAt: expirationTimestamp ? Date.parse(expirationTimestamp) : Infinity };
}

function failure({ command }: Plugin, what: string, cause?: unknown): Error {
  return new Error(`the kubeconfig's login plugin ${command} ${what}`, { cause });
}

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

function tooLate(seconds: number): string {
  return `did not finish within ${seconds} seconds, and was ended. If it waits for you, first log in with --context.`;
}
