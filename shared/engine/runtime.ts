import { type Clock, systemClock } from '../clock.ts';
import type { Api } from '../cluster/api.ts';
import { apiWriter, type Writer } from '../cluster/api-writer.ts';
import { LiveReader } from '../cluster/live-reader.ts';
import type { ObjectSource } from '../cluster/object-source.ts';
import { messageOf } from '../errors.ts';
import { Ledger } from '../ledger/ledger.ts';
import type { RecordKind } from '../ledger/records.ts';
import type { LedgerStore } from '../ledger/store.ts';
import { ConfigMapStore } from '../ledger/store.ts';
import type { Mode, Settings } from '../settings.ts';

type LogLine = (fields: object, message: string) => void;
export type Log = Record<'info' | 'warn' | 'error', LogLine> & { debug?: LogLine };

/** Everything that the engine touches outside itself. */
export interface Runtime {
  objects: ObjectSource;
  /** Absent when planning from files, where nothing can be written. */
  writer?: Writer;
  /** Without a ledger, a budget lasts for one run of one key. */
  ledger?: Ledger;
  /** Where the rules' records are kept. Absent when planning from files. */
  records?(kind: RecordKind): LedgerStore;
  /** Set for a command, which runs with a person's own rights. */
  isCommand?: boolean;
  clock: Clock;
  log: Log;
  mode: Mode;
  skippedRules: string[];
  /** The rules read their own settings from here. */
  settings: Settings;
}

export type WritingRuntime = Runtime & { writer: Writer };

/**
 * The parts of a runtime that talk to a cluster. A function must not write without its ledger. A person may have no
 * access to the ledger, and can write anyway.
 */
export function liveCluster(
  api: Api,
  ledgerNamespace: string,
  caller: 'function' | 'person',
): Required<Pick<Runtime, 'objects' | 'writer' | 'ledger' | 'records' | 'clock'>> {
  const objects = new LiveReader(api);
  const writer = apiWriter(api);
  const isOptional = caller === 'person';
  const store = new ConfigMapStore(objects, writer, ledgerNamespace, { isOptional });
  const records = ({ label }: RecordKind): LedgerStore =>
    new ConfigMapStore(objects, writer, ledgerNamespace, { isOptional, label });
  const clock = { ...systemClock, now: () => api.now() };
  return { objects, writer, ledger: new Ledger(store, clock), records, clock };
}

/** Logs a failure to write an Event or the ledger. Such a failure must not hide the result of the work itself. */
export function logOnFailure<T>(
  log: Log,
  about: object,
  bookkeeping: Promise<T>,
  message = 'could not keep a record',
): Promise<T | undefined> {
  return bookkeeping.catch((error: unknown) => {
    log.warn({ ...about, error: messageOf(error) }, message);
    return undefined;
  });
}
