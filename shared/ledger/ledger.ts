import { isDeepStrictEqual } from 'node:util';
import type * as z from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import type { Clock } from '../clock.ts';
import { PoolwardenError } from '../errors.ts';
import { decodeEntry, LEDGER_VERSION, refuseNewer, type SweepEntry, sweepEntry, sweepEntryName } from './format.ts';
import type { LedgerStore, StoredEntry } from './store.ts';

const MAX_SWAPS = 12;

/** Every entry, by name, from one request. */
export type LedgerListing = Map<string, StoredEntry>;

/** An entry as it was last read or written. */
export interface KnownEntry<T> {
  name: string;
  schema: z.ZodType<T>;
  value: T | undefined;
  stored: StoredEntry | undefined;
}

/**
 * The ledger holds what must outlive a process: write budgets, findings and the times of sweeps. An entry is replaced only
 * if nobody has changed it since it was read. Where Poolwarden is not installed, the entries are kept in memory, so that
 * a budget still ends a fight with another controller.
 */
export class Ledger {
  private readonly store: LedgerStore;
  private readonly clock: Clock;
  private readonly memory = new Map<string, unknown>();

  constructor(store: LedgerStore, clock: Clock) {
    this.store = store;
    this.clock = clock;
  }

  async list(): Promise<LedgerListing> {
    return new Map((await this.store.list()).map((entry) => [entry.name, entry]));
  }

  /** Takes the entry from `listing` if one is given, which saves a request. */
  async read<T>(name: string, schema: z.ZodType<T>, listing?: LedgerListing): Promise<KnownEntry<T>> {
    const stored = listing ? listing.get(name) : await this.store.get(name);
    return { name, schema, stored, value: schema.safeParse(this.memory.get(name)).data ?? decodeEntry(schema, stored) };
  }

  /**
   * Stores what `change` returns, or deletes the entry if it returns undefined. If another copy of the function changed the
   * entry first, the entry is read again and `change` is called again.
   */
  async update<T>(lastKnown: KnownEntry<T>, change: (value: T | undefined) => T | undefined): Promise<KnownEntry<T>> {
    const { name, schema } = lastKnown;
    let known = lastKnown;
    for (let attempt = 0; attempt < MAX_SWAPS; attempt++) {
      const value = change(known.value);
      if (value === known.value || isDeepStrictEqual(value, known.value)) return known;
      refuseNewer(known.stored);
      const swap = await this.store.swap(name, known.stored, value === undefined ? undefined : JSON.stringify(value));
      if (swap.state === 'stored') {
        this.memory.delete(name);
        return { ...known, value, stored: swap.entry };
      }
      if (swap.state === 'no-store') {
        this.memory.set(name, value);
        return { ...known, value };
      }
      await this.clock.sleep(Math.random() * 10 * attempt);
      known = await this.read(name, schema);
    }
    throw new PoolwardenError(
      'KeepsChanging',
      `Poolwarden could not update its own ConfigMap ${name}, because something else changed it ` +
        `during each of ${MAX_SWAPS} tries. If this goes on, find out what writes to that ConfigMap.`,
    );
  }
}

/** Replaces what the ledger knows about a function's last timed sweep. */
export async function recordSweep(
  ledger: Ledger,
  sweep: Pick<SweepEntry, 'function' | 'at' | 'mode' | 'skippedRules' | 'failure'>,
): Promise<void> {
  const known = await ledger.read(sweepEntryName(sweep.function), sweepEntry);
  await ledger.update<SweepEntry>(known, () => ({ version: LEDGER_VERSION, release: manifest.version, ...sweep }));
}
