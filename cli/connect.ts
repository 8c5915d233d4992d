import { ruleNames } from '../functions/index.ts';
import { Api } from '../shared/cluster/api.ts';
import { type ClusterChoice, findCredentials } from '../shared/cluster/credentials.ts';
import { liveRuntime, type Runtime } from '../shared/engine/runtime.ts';
import { readSettings, type Settings } from '../shared/settings.ts';
import { printable } from '../shared/text.ts';

export interface CommonOptions extends ClusterChoice {
  output?: 'text' | 'json';
}

export function warn(message: string): void {
  console.error(`warning: ${printable(message)}`);
}

/** The report says all that a function's log would, except what went wrong beside the work. */
export const terminalLog: Runtime['log'] = {
  info: () => {},
  warn: (fields, message) => {
    if ('error' in fields) warn(`${message}: ${fields.error}`);
  },
  error: (fields) => {
    if ('err' in fields) console.error(fields.err);
  },
};

export function settingsFromEnvironment(): Settings {
  return readSettings(process.env, ruleNames);
}

/** With the caller's own kubeconfig. */
export function connect(choice: ClusterChoice): { api: Api; runtime: Runtime } {
  const settings = settingsFromEnvironment();
  const api = new Api(findCredentials(choice, process.env));
  return { api, runtime: liveRuntime(api, settings, terminalLog, 'person') };
}
