import * as z from 'zod';
import { digest } from '../data.ts';
import { type PoolHistory, parseHistory } from '../rollouts/history/format.ts';
import { decodeEntry, refuseNewer } from './format.ts';
import type { StoredEntry } from './store.ts';

/**
 * A *record* is a text that a rule keeps for each of its keys, in a ConfigMap of its own. Clusters store the label and
 * the prefix, so neither may change.
 */
export interface RecordKind {
  /** A record can be large. With a label of its own, those who list the ledger do not get it. */
  label: string;
  prefix: string;
  /** The field of the record's JSON that has the key, so that a sweep finds the record of an object that is gone. */
  keyField: string;
}

export const HISTORIES: RecordKind = {
  label: 'poolwarden.dev/history',
  prefix: 'poolwarden-rollouts',
  keyField: 'pool',
};

export function recordName({ prefix }: RecordKind, key: string): string {
  return `${prefix}-${digest(key)}`;
}

/** A sweep must go on past a record that it cannot read. The run of that key reports it. */
export function keysOfRecords({ keyField }: RecordKind, records: StoredEntry[]): string[] {
  const withKey = z.object({ [keyField]: z.string() });
  return records.flatMap((stored) => decodeEntry(withKey, stored)?.[keyField] || []);
}

/** It throws for a history that a later release wrote. */
export function decodeHistory(stored: StoredEntry | undefined): PoolHistory | undefined {
  refuseNewer(stored);
  return stored?.text ? parseHistory(stored.text) : undefined;
}
