import { isDeepStrictEqual } from 'node:util';
import type * as z from 'zod';
import type { Clock } from '../clock.ts';
import { PoolwardenError } from '../errors.ts';
import { decodeEntry, refuseNewer } from './format.ts';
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
 * What must outlive a process, changed by compare-and-swap. Where Poolwarden is not installed, entries are kept in
 * memory, so that a budget still ends a fight.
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

  /** From `listing` where there is one, which saves a request. */
  async read<T>(name: string, schema: z.ZodType<T>, listing?: LedgerListing): Promise<KnownEntry<T>> {
    const stored = listing ? listing.get(name) : await this.store.get(name);
    return { name, schema, stored, value: schema.safeParse(this.memory.get(name)).data ?? decodeEntry(schema, stored) };
  }

  /** Stores what `change` makes of the entry; undefined deletes it. After a lost race, `change` is asked again. */
  async update<T>(lastKnown: KnownEntry<T>, change: (value: T | undefined) => T | undefined): Promise<KnownEntry<T>> {
    const { name, schema } = lastKnown;
    let known = lastKnown;
    for (let attempt = 0; attempt < MAX_SWAPS; attempt++) {
      const value = change(known.value);
      if (isDeepStrictEqual(value, known.value)) return known;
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
    throw new PoolwardenError('KeepsChanging', `Ledger entry ${name} changed under each of ${MAX_SWAPS} writes.`);
  }
}
