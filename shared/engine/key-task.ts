import type { Reader } from '../cluster/reader.ts';
import type { LedgerListing } from '../ledger/ledger.ts';
import type { Rule } from './rule.ts';
import type { RunRequest } from './run-request.ts';

/** The reads that the keys of one event or sweep share. */
export interface SharedReads {
  reader: Reader;
  /** The clock's `elapsedMs` before the first of them was made. */
  startedAtMs: number;
  /** The whole ledger, in a run of every key. */
  ledger?: LedgerListing;
}

/** One run of one rule for one key. */
export interface KeyTask {
  rule: Rule;
  key: string;
  request: RunRequest;
  /** Absent if the run had to wait for another run of the same key, whose writes these reads would not show. */
  shared?: SharedReads;
}
