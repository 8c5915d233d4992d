/** One entry of the ledger, as the store holds it. */
export interface StoredEntry {
  name: string;
  /** Where a person can find it, for messages. */
  location: string;
  text: string | undefined;
  /** Together, these tell this copy of the entry from every earlier and later one. */
  uid: string;
  version: string;
}

export type Swap =
  /** `entry` is undefined after a deletion. */
  | { state: 'stored'; entry: StoredEntry | undefined }
  /** Somebody else has changed the entry since it was read. */
  | { state: 'conflict' }
  /** There is nowhere to keep entries, because Poolwarden is not installed. */
  | { state: 'no-store' };

/** Named texts that outlive a process. The store knows nothing about what is in them. */
export interface LedgerStore {
  list(): Promise<StoredEntry[]>;
  get(name: string): Promise<StoredEntry | undefined>;
  /** Replaces the entry with `text`, or deletes it if there is no text, but only if it is still `expected`. */
  swap(name: string, expected: StoredEntry | undefined, text: string | undefined): Promise<Swap>;
}
