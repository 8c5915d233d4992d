import type { LedgerStore } from '../ledger/store.ts';
import type { KeyObserver } from './key-observer.ts';
import { noWrites, type Plan } from './plan.ts';
import { commonVerdict } from './verdict.ts';

const MAX_TRIES = 6;

/**
 * Stores the history that a rule plans. It always plans from new reads: the rule then reads the stored history before
 * the cluster, so a pod that saw an older state can never overwrite what another pod recorded.
 */
export async function keepHistory(store: LedgerStore, observer: KeyObserver): Promise<Plan> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const plan = await observer.planFromNewReads();
    const { history } = plan;
    if (!history || (await store.swap(history.name, history.expected, history.text)).state !== 'conflict') return plan;
  }
  const message = `Poolwarden could not store the pool's history, because something else changed it during each of ${MAX_TRIES} tries. It tries again at the next event or timed check.`;
  return noWrites(commonVerdict('KeepsChanging', message));
}
