import { digest } from '../data.ts';
import { type PoolHistory, poolHistory } from '../rollouts/history/format.ts';
import { decodeEntry, refuseNewer } from './format.ts';
import type { LedgerStore, StoredEntry } from './store.ts';

/** A history can be large, so it has a label of its own, and those who list the other entries do not get it. */
export const HISTORY_LABEL = 'poolwarden.dev/history';

export interface StoredHistory {
  name: string;
  stored: StoredEntry | undefined;
  /** Undefined if there is none, or it is damaged. */
  history: PoolHistory | undefined;
}

export async function readHistory(store: Pick<LedgerStore, 'get'>, pool: string): Promise<StoredHistory> {
  const name = `poolwarden-rollouts-${digest(pool)}`;
  return decoded(name, await store.get(name));
}

export async function listHistories(store: Pick<LedgerStore, 'list'>): Promise<StoredHistory[]> {
  return (await store.list()).map((stored) => decoded(stored.name, stored));
}

/** A sweep must go on past a history that it cannot read. The run of that pool reports it. */
export async function poolsWithHistory(store: Pick<LedgerStore, 'list'>): Promise<string[]> {
  return (await store.list()).flatMap((stored) => decodeEntry(poolHistory.pick({ pool: true }), stored)?.pool ?? []);
}

function decoded(name: string, stored: StoredEntry | undefined): StoredHistory {
  refuseNewer(stored);
  return { name, stored, history: decodeEntry(poolHistory, stored) };
}
