import { type ChildProcess, execFile } from 'node:child_process';
import { devNull } from 'node:os';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import * as z from 'zod';
import { withoutCredentials } from '../shared/credentials.ts';
import { PoolwardenError } from '../shared/errors.ts';
import { clip } from '../shared/text.ts';

const LIMIT_SECONDS = 120;
const MOST_OUTPUT_MIB = 256;

const failure = z.object({
  code: z.unknown(),
  killed: z.boolean().optional(),
  stderr: z.instanceof(Buffer).optional(),
});

const running = new Set<ChildProcess>();

/** For a command that is interrupted. A signal that is sent to it alone does not reach the programs that it runs. */
export function killTools(): void {
  for (const child of running) child.kill('SIGKILL');
}

/**
 * Runs a program of the user's, and returns what it printed. Undefined if it is not on PATH. `what` begins the message
 * of a failure.
 */
export async function runTool(
  command: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  what: string,
): Promise<Buffer | undefined> {
  const options = {
    env,
    encoding: 'buffer',
    timeout: LIMIT_SECONDS * 1000,
    killSignal: 'SIGKILL',
    maxBuffer: MOST_OUTPUT_MIB * 2 ** 20,
  } as const;
  try {
    const run = promisify(execFile)(command, args, options);
    running.add(run.child);
    return (await run.finally(() => running.delete(run.child))).stdout;
  } catch (cause) {
    const { code, killed, stderr } = failure.parse(cause);
    if (code === 'ENOENT') return undefined;
    const isOverLimit = killed || code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER';
    const why = isOverLimit
      ? `it took over ${LIMIT_SECONDS} seconds, or printed over ${MOST_OUTPUT_MIB} MiB.`
      : clip(withoutCredentials(stderr?.toString().trim() ?? '') || `it ended with ${code}.`, 4000);
    throw new PoolwardenError('BadData', `${what} ${command} failed: ${why}`, { cause });
  }
}

const BUILDERS = [
  ['kustomize', 'build'],
  ['oc', 'kustomize'],
  ['kubectl', 'kustomize'],
] as const;

/** Builds a folder with the user's own tool. Undefined if there is none. `origin` is the folder's name in a message. */
export async function kustomize(folder: string, env: NodeJS.ProcessEnv, origin = folder): Promise<Buffer | undefined> {
  // Plugins and Helm are off unless a flag turns them on, and a kuberc file could add that flag.
  const plain = { ...env, KUBERC: 'off', KUBECONFIG: devNull };
  for (const [command, verb] of BUILDERS) {
    const built = await runTool(command, [verb, resolve(folder)], plain, `Cannot build ${origin}.`);
    if (built) return built;
  }
  return undefined;
}
