import { SKIP_RULES } from '../functions/index.ts';
import { systemClock } from '../shared/clock.ts';
import { Api } from '../shared/cluster/api.ts';
import { type ClusterChoice, findCredentials } from '../shared/cluster/credentials.ts';
import type { ObjectSource } from '../shared/cluster/object-source.ts';
import { liveCluster, type Runtime } from '../shared/engine/runtime.ts';
import { LOG_LEVEL, MODE, OWN_NAMESPACE, PORT, Settings } from '../shared/settings.ts';
import { terminalLog } from './output/warn.ts';

export interface CommonOptions extends ClusterChoice {
  output?: 'text' | 'json';
}

export const settings = new Settings(process.env);

/** With the caller's own kubeconfig. */
export function connect(choice: ClusterChoice): Api {
  for (const setting of [PORT, LOG_LEVEL, MODE, SKIP_RULES]) settings.get<unknown>(setting);
  return new Api(findCredentials(choice, process.env));
}

export function clusterRuntime(choice: ClusterChoice): Runtime {
  return { ...commandRuntime(), ...liveCluster(connect(choice), settings.get(OWN_NAMESPACE), 'person') };
}

export function filesRuntime(objects: ObjectSource): Runtime {
  for (const setting of [PORT, LOG_LEVEL, OWN_NAMESPACE]) settings.get<unknown>(setting);
  return { ...commandRuntime(), objects, clock: systemClock };
}

function commandRuntime(): Pick<Runtime, 'log' | 'mode' | 'skippedRules' | 'settings'> {
  return { log: terminalLog, mode: settings.get(MODE), skippedRules: settings.get(SKIP_RULES), settings };
}
