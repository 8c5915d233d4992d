import { ruleKinds } from '../../functions/index.ts';
import { pathOf } from '../../shared/cluster/api.ts';
import { parseJson } from '../../shared/data.ts';

const VOLATILE = ['uid', 'resourceVersion', 'creationTimestamp', 'managedFields', 'lastTransitionTime'];

/** `pool-health` writes nothing else, so its work shows only here. */
async function stalledPools(admin) {
  const { items } = await admin.api.call('GET', '/api/v1/namespaces/poolwarden/configmaps');
  const entries = items.map(({ data }) => parseJson(data?.['entry.json'] ?? ''));
  const stalled = entries.filter((entry) => entry?.rule === 'pool-health' && entry.last?.outcome === 'blocked');
  return stalled.map(({ key, last }) => `${key} ${last.reason}`).sort();
}

/** Every object that a rule reads or writes, without what differs between two runs of the same story. */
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
