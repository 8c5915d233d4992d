import pLimit from 'p-limit';
import type { ObjectSource } from '../cluster/object-source.ts';
import { PartlyReadable } from '../cluster/object-source.ts';
import { Reader } from '../cluster/reader.ts';
import { PoolwardenError } from '../errors.ts';
import { WholeNodes } from '../openshift/core.ts';
import { nameOf } from '../openshift/meta.ts';
import { isUpdated, type Pool, Pools } from '../openshift/pools.ts';
import { type Remark, remark } from '../rollouts/remark.ts';
import { listed } from '../text.ts';
import type { Outlook, OutlookOptions } from './outlook/outlook.ts';
import { readOutlook } from './outlook/read-outlook.ts';

const NO_POOL_IN_CLUSTER =
  'This cluster has no MachineConfigPool. Hosted clusters have no pools, ' +
  'and neither do clusters that are not OpenShift. Check that you are logged in to the right cluster.';

export interface Question {
  /** Undefined for every pool. */
  name: string | undefined;
  minutesPerNode?: number;
  at?: Date;
}

/** The limit saves memory: each pool that is being read keeps its rendered configs and their sources loaded. */
const POOLS_AT_ONCE = 4;

/** What each pool will do, or only the pool that is named. */
export async function readPools(
  objects: ObjectSource,
  { name, ...options }: Question & OutlookOptions,
): Promise<Outlook[]> {
  const reader = new Reader(objects, { isCommand: true, listsWhole: name === undefined });
  const all = await reader.list(Pools, { ifUncollected: 'none' });
  const chosen = all.filter((pool) => name === undefined || nameOf(pool) === name);
  // The order of a rollout needs whole nodes. If they are asked for first, each node is read and kept only once.
  if (reader.isLive && name === undefined && !all.every(isUpdated)) reader.readAhead(reader.list(WholeNodes));
  if (chosen.length > 0) {
    const pools = await pLimit(POOLS_AT_ONCE).map(chosen, (pool) => readOutlook(reader, pool, options));
    return pools.map((pool) => ({ ...pool, remarks: [...pool.remarks, ...forbiddenReads(objects, pool.remarks)] }));
  }
  throw all.length > 0 ? noSuchPool(name, all) : noPoolIn(objects);
}

export function noSuchPool(name: string | undefined, all: Pool[]): PoolwardenError {
  const others = all.length > 0 ? `The pools are ${listed(all.map(nameOf), 20)}.` : 'This cluster has no pools.';
  return new PoolwardenError('NoSuchPool', `There is no pool ${JSON.stringify(name)}. ${others}`);
}

export function noPoolIn(objects: ObjectSource): PoolwardenError {
  return new PoolwardenError(
    'NoSuchPool',
    objects.source === 'cluster'
      ? NO_POOL_IN_CLUSTER
      : 'The files hold no MachineConfigPool. Add the output of: oc get machineconfigpools,machineconfigs,nodes -o yaml',
  );
}

/**
 * A note for each read that the caller was forbidden, unless a remark in `said` already reports it. Some reads fall back
 * silently when refused. Namespaced kinds are left out, because they do not concern every pool.
 */
export function forbiddenReads(objects: ObjectSource, said: Remark[] = []): Remark[] {
  return [...(objects instanceof PartlyReadable ? objects.refusals.values() : [])]
    .filter(({ resource, gap }) => !resource.namespaced && !said.some((each) => each.gap === gap))
    .map(({ resource: { kind }, gap }) => ({
      ...remark('note', { kind, name: '' }, 'NotCollected', gap.message),
      gap,
      asksForKind: true,
    }));
}
