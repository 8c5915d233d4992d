import type { Api } from '../../shared/cluster/api.ts';
import { apiWriter } from '../../shared/cluster/api-writer.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { decodeHistory, HISTORIES, recordName } from '../../shared/ledger/records.ts';
import { ConfigMapStore } from '../../shared/ledger/store.ts';
import type { PoolHistory } from '../../shared/rollouts/history/format.ts';
import { OWN_NAMESPACE } from '../../shared/settings.ts';
import { settings } from '../connect.ts';

export function historyStore(api: Api): ConfigMapStore {
  return new ConfigMapStore(new LiveReader(api), apiWriter(api), settings.get(OWN_NAMESPACE), {
    label: HISTORIES.label,
  });
}

/** For an estimate, which is simply left out if the history cannot be read. */
export async function historyIfReadable(api: Api, pool: string): Promise<PoolHistory | undefined> {
  try {
    return decodeHistory(await historyStore(api).get(recordName(HISTORIES, pool)));
  } catch (error) {
    if (error instanceof PoolwardenError) return undefined;
    throw error;
  }
}
