import { ruleKinds } from '../../functions/index.ts';
import { pathOf } from '../../shared/cluster/api.ts';

const VOLATILE = ['uid', 'resourceVersion', 'creationTimestamp', 'managedFields', 'lastTransitionTime'];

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
  return JSON.parse(JSON.stringify(Object.fromEntries(entries), steady));
}
