import * as z from 'zod';
import { digest, parseJson } from '../data.ts';
import { OUTCOMES } from '../engine/verdict.ts';
import { PoolwardenError } from '../errors.ts';
import { reservation } from './budget.ts';
import type { StoredEntry } from './store.ts';

/** Clusters store this format: a change that an older release would misread needs a new version and a migration. */
export const LEDGER_VERSION = 1;

const finding = z.looseObject({
  outcome: z.enum(OUTCOMES),
  reason: z.string(),
  message: z.string(),
  since: z.iso.datetime(),
});
export type Finding = z.output<typeof finding>;

const occurrence = z.object({ about: z.string(), since: z.iso.datetime() });
export type Occurrence = z.output<typeof occurrence>;

export const keyEntry = z.looseObject({
  version: z.literal(LEDGER_VERSION),
  rule: z.string(),
  key: z.string(),
  reservations: z.array(reservation),
  last: finding.optional(),
  /** The wait with a deadline that is going on. */
  clock: occurrence.optional(),
  /** The notice that already has its Event. */
  announced: occurrence.optional(),
});
export type KeyEntry = z.output<typeof keyEntry>;

export const sweepEntry = z.looseObject({
  version: z.literal(LEDGER_VERSION),
  function: z.string(),
  at: z.iso.datetime(),
  mode: z.string(),
  /** The function's rules that `SKIP_RULES` turns off. Release 0.1 did not record them. */
  skippedRules: z.array(z.string()).optional(),
  /** The version of the code that swept. Release 0.1 did not record it. */
  release: z.string().optional(),
  /** Set when the sweep could not find a rule's keys. */
  failure: z.string().optional(),
});
export type SweepEntry = z.output<typeof sweepEntry>;

// A key may be 253 characters long, which leaves no room for a prefix.
export function keyEntryName(rule: string, key: string): string {
  return `poolwarden-${rule}-${digest(key)}`;
}

export function sweepEntryName(functionName: string): string {
  return `poolwarden-sweep-${functionName}`;
}

/** Undefined for an entry that is absent, damaged or of another sort. */
export function decodeEntry<T>(schema: z.ZodType<T>, stored: StoredEntry | undefined): T | undefined {
  return schema.safeParse(parseJson(stored?.text)).data;
}

const newerEntry = z.object({ version: z.number().gt(LEDGER_VERSION) });

/** A damaged entry is replaced, but one from a later release is not ours to destroy. */
export function refuseNewer(stored: StoredEntry | undefined): void {
  const newer = decodeEntry(newerEntry, stored);
  if (!newer || !stored) return;
  const problem = `Ledger entry ${stored.location} has format ${newer.version}, and this release knows ${LEDGER_VERSION}.`;
  throw new PoolwardenError('LedgerTooNew', `${problem} Upgrade Poolwarden, or delete that ConfigMap.`);
}
