import { ruleKinds } from '../../functions/index.ts';
import { pathOf } from '../../shared/cluster/api.ts';
import { parseJson } from '../../shared/data.ts';

const VOLATILE = ['uid', 'resourceVersion', 'creationTimestamp', 'managedFields', 'lastTransitionTime'];

export const LEDGER_PATH = '/api/v1/namespaces/poolwarden/configmaps';

async function ledgerEntries(admin) {
  const { items } = await admin.api.call('GET', LEDGER_PATH);
  return items.map(({ data }) => parseJson(data?.['entry.json'] ?? ''));
}

export async function ledgerEntry(admin, rule, key) {
  return (await ledgerEntries(admin)).find((entry) => entry?.rule === rule && entry.key === key);
}

/** The pools that `pool-health` reports, each with its reason. That rule changes no object, so the ledger is read. */
export async function stalledPools(admin) {
  const entries = await ledgerEntries(admin);
  const stalled = entries.filter((entry) => entry?.rule === 'pool-health' && entry.last?.outcome === 'blocked');
  return stalled.map(({ key, last }) => `${key} ${last.reason}`).sort();
}

/** Every object that a rule reads or writes, without the IDs, versions and times that differ from run to run. */
export async function clusterState(admin) {
  const lists = await Promise.all(ruleKinds.map((kind) => admin.api.call('GET', pathOf(kind))));
  const entries = lists.flatMap(({ kind, items }) =>
    items
      .filter(({ metadata }) => !['poolwarden', 'kube-system'].includes(metadata.namespace))
      .map((item) => [`${kind} ${item.metadata.namespace ?? ''}/${item.metadata.name}`, item]),
  );
  const steady = (key, value) =>
    VOLATILE.includes(key) ? undefined : key === 'poolwarden.dev/nudged-at' ? 'a time' : value;
  return JSON.parse(JSON.stringify({ ...Object.fromEntries(entries), stalled: await stalledPools(admin) }, steady));
}
