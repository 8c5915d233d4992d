import * as z from 'zod';
import { digest, parseJson } from '../data.ts';
import { PoolwardenError } from '../errors.ts';
import { reservation } from './budget.ts';
import type { StoredEntry } from './store.ts';

/** Clusters store this format: a change that an older release would misread needs a new version and a migration. */
export const LEDGER_VERSION = 1;

export const OUTCOMES = ['failed', 'blocked', 'changed', 'planned', 'waiting', 'unchanged'] as const;
export type Outcome = (typeof OUTCOMES)[number];

const finding = z.looseObject({
  outcome: z.enum(OUTCOMES),
  reason: z.string(),
  message: z.string(),
  since: z.iso.datetime(),
});
export type Finding = z.output<typeof finding>;

const occurrence = z.object({ about: z.string(), since: z.iso.datetime() });
export type Occurrence = z.output<typeof occurrence>;

const eventText = z.object({
  type: z.enum(['Normal', 'Warning']),
  reason: z.string(),
  message: z.string(),
  /** Texts with the same identity become one Event, even if two pods of a function send them. */
  identity: z.unknown(),
  at: z.iso.datetime(),
});
export type EventText = z.output<typeof eventText>;

export const keyEntry = z.looseObject({
  version: z.literal(LEDGER_VERSION),
  rule: z.string(),
  key: z.string(),
  reservations: z.array(reservation),
  last: finding.optional(),
  /** The failure of the latest run, if `last` needs attention. A failure does not show that `last` has ended. */
  failure: finding.optional(),
  /** What the key is waiting for and since when, if that wait has a deadline. */
  clock: occurrence.optional(),
  /** The last notice for which an Event was recorded, so that it is not recorded twice. */
  announced: occurrence.optional(),
  /** The Events that the API server did not take. The next run sends them again. */
  unsent: z.array(eventText).optional(),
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

/** Returns undefined if the entry is absent or damaged, or does not fit this schema. */
export function decodeEntry<T>(schema: z.ZodType<T>, stored: StoredEntry | undefined): T | undefined {
  return schema.safeParse(parseJson(stored?.text)).data;
}

const newerEntry = z.object({ version: z.number().gt(LEDGER_VERSION) });

/** Throws for an entry that a later release wrote. A damaged entry may be replaced, but this one must be left intact. */
export function refuseNewer(stored: StoredEntry | undefined): void {
  const newer = decodeEntry(newerEntry, stored);
  if (!newer || !stored) return;
  const problem =
    `A later release of Poolwarden wrote ConfigMap ${stored.location}. ` +
    `It has format ${newer.version}, and this release reads only format ${LEDGER_VERSION}.`;
  throw new PoolwardenError('LedgerTooNew', `${problem} Upgrade Poolwarden, or delete that ConfigMap.`);
}
