import { devNull } from 'node:os';
import { resolve } from 'node:path';
import { runTool } from './run-tool.ts';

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
