import type { Api } from '../cluster/api.ts';
import { LiveReader } from '../cluster/live-reader.ts';
import type { Reader } from '../cluster/reader.ts';
import { Ledger } from '../ledger/ledger.ts';
import type { Settings } from '../settings.ts';

export interface Runtime {
  settings: Settings;
  log: Record<'info' | 'warn' | 'error', (fields: object, message: string) => void>;
  reader: Reader;
  /** Absent when planning from files, where nothing can be written. */
  cluster?: { api: Api; ledger?: Ledger };
}

export interface RunOptions {
  /** Writes nothing at all, not even Events or the ledger. */
  dryRun?: boolean;
  /** Resets the write budget, and nothing else. */
  force?: boolean;
  /** What set the run off, for the log. */
  trigger?: string;
}

/** A function must not write without its ledger; a person at the command line may lack access to it. */
export function liveRuntime(api: Api, settings: Settings, log: Runtime['log'], caller: 'function' | 'person'): Runtime {
  const ledger = new Ledger(api, settings.namespace, caller === 'person');
  return { settings, log, reader: new LiveReader(api), cluster: { api, ledger } };
}
