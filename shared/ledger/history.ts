import { digest } from '../data.ts';
import { type PoolHistory, parseHistory, poolHistory } from '../rollouts/history/format.ts';
import { decodeEntry, refuseNewer } from './format.ts';
import type { LedgerStore, StoredEntry } from './store.ts';

/** A history can be large, so it has a label of its own, and those who list the other entries do not get it. */
export const HISTORY_LABEL = 'poolwarden.dev/history';

export interface StoredHistory {
  name: string;
  stored: StoredEntry | undefined;
  /** Undefined if there is none. */
  history: PoolHistory | undefined;
}

export async function readHistory(store: Pick<LedgerStore, 'get'>, pool: string): Promise<StoredHistory> {
  const name = historyName(pool);
  const stored = await store.get(name);
  return { name, stored, history: decodeHistory(stored) };
}

export function historyName(pool: string): string {
  return `poolwarden-rollouts-${digest(pool)}`;
}

/** A sweep must go on past a history that it cannot read. The run of that pool reports it. */
export async function poolsWithHistory(store: Pick<LedgerStore, 'list'>): Promise<string[]> {
  return (await store.list()).flatMap((stored) => decodeEntry(poolHistory.pick({ pool: true }), stored)?.pool || []);
}

/** It throws for a history that a later release wrote. */
export function decodeHistory(stored: StoredEntry | undefined): PoolHistory | undefined {
  refuseNewer(stored);
  return stored?.text ? parseHistory(stored.text) : undefined;
}
