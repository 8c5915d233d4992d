import { SKIP_RULES } from '../functions/index.ts';
import { systemClock } from '../shared/clock.ts';
import { Api } from '../shared/cluster/api.ts';
import { type ClusterChoice, findCredentials } from '../shared/cluster/credentials.ts';
import type { ObjectSource } from '../shared/cluster/object-source.ts';
import { liveCluster, type Runtime } from '../shared/engine/runtime.ts';
import { MODE, type Mode, OWN_NAMESPACE, Settings } from '../shared/settings.ts';
import { terminalLog } from './output/terminal.ts';

export interface CommonOptions extends ClusterChoice {
  output?: 'text' | 'json';
}

/** A person's shell may use names such as `LOG_LEVEL` for other programs, so a command asks only for what it uses. */
export const settings = new Settings(process.env);

/** Connects with the caller's own kubeconfig. Every command reaches its cluster through this. */
export function connect(choice: ClusterChoice): Api {
  return new Api(findCredentials(choice, process.env), { acceptsGzip: true });
}

export function clusterRuntime(api: Api, { dryRun }: { dryRun?: boolean } = {}): Runtime {
  // A command that writes must not take a misspelt "observe" for "enforce".
  const mode = dryRun ? modeOfDryRun() : settings.get(MODE);
  return { ...commandRuntime(mode), ...liveCluster(api, settings.get(OWN_NAMESPACE), 'person') };
}

export function filesRuntime(objects: ObjectSource): Runtime {
  return { ...commandRuntime(modeOfDryRun()), objects, clock: systemClock };
}

/** With `MODE=observe`, a dry run shows what a function in observe mode would report. It ignores any other value. */
function modeOfDryRun(): Mode {
  return process.env[MODE.variable] === 'observe' ? 'observe' : 'enforce';
}

function commandRuntime(mode: Mode): Pick<Runtime, 'log' | 'mode' | 'skippedRules' | 'settings' | 'isCommand'> {
  return { log: terminalLog, mode, skippedRules: settings.get(SKIP_RULES), settings, isCommand: true };
}
