import pLimit from 'p-limit';
import * as z from 'zod';
import { ADMITS, AFTER, SOAK } from '../../annotations.ts';
import { ALERTMANAGER_URL, readAlerts } from '../../cluster/alertmanager.ts';
import type { Scope, Subject } from '../../engine/rule.ts';
import type { ChangedObject } from '../../engine/run-request.ts';
import { ifKnown, PoolwardenError, type Unknown } from '../../errors.ts';
import { describeMistypedSetting, followersOf, isStaged, leadersOf } from '../../gates/canary/settings.ts';
import { progressOf, targetOf } from '../../gates/canary/soak.ts';
import { factsOf } from '../../gates/facts.ts';
import { decodeEntry, refuseNewer } from '../../ledger/format.ts';
import type { RecordKind } from '../../ledger/records.ts';
import { WatchedNodes, WatchedPods } from '../../openshift/health.ts';
import { metadata, nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { nodesOf, Pools } from '../../openshift/pools.ts';
import { isEmpty } from '../../openshift/selectors.ts';
import type { Rollout } from '../../rollouts/health.ts';
import { atOnce } from '../../rollouts/node-order.ts';
import { hasNoConfig } from '../../rollouts/node-state.ts';
import type { Baseline } from '../../rollouts/signs/baseline.ts';
import { baseline, carriedOver, newBaseline, type Reading } from '../../rollouts/signs/baseline.ts';
import { nodesToRead } from '../../rollouts/signs/judge.ts';
import { asUnknown, type Snapshot as GateSnapshot, observeGates } from '../window/observe.ts';
import { isPending, isProven, needsLook } from './soak.ts';

export const BASELINES: RecordKind = {
  label: 'poolwarden.dev/baseline',
  prefix: 'poolwarden-baseline',
  keyField: 'pool',
};

/** Clusters store this format. A record that cannot be read is lost, and a soak that rested on it starts again. */
const record = z.object({
  version: z.literal(1),
  pool: z.string(),
  uid: z.string(),
  /** The last targets that every node of the pool has run. The newest comes first. */
  reached: z.array(z.string()),
  baseline: baseline.optional(),
});
export type CanaryRecord = z.output<typeof record>;

export interface Snapshot {
  subject: Subject;
  /** Undefined if the pool is gone. */
  gates?: GateSnapshot;
  followers: { pool: Pool; soakMs: number }[];
  hasRecord: boolean;
  /** Undefined when planning from files, where the stored annotation is all that is known of the nodes' health. */
  watch?: {
    /** Undefined if there is none for this pool. */
    record: CanaryRecord | undefined;
    /** Undefined if there was no need to look. */
    reading?: Look | Unknown;
  };
}

/** The baseline that the nodes were chosen by, and what was read of them. */
export interface Look extends Reading {
  baseline: Baseline;
}

function concernsUs(pool: Pool, pools: Pool[]): boolean {
  const hasLeftovers = SOAK in pool.metadata.annotations || ADMITS in pool.metadata.annotations;
  return (
    isStaged(pool) || hasLeftovers || !!describeMistypedSetting(pool) || followersOf(nameOf(pool), pools).length > 0
  );
}

export async function keys({ reader }: Scope): Promise<string[]> {
  const all = await reader.list(Pools, { ifUncollected: 'none' });
  const pools = all.filter((pool) => AFTER in pool.metadata.annotations);
  return all.filter((pool) => concernsUs(pool, pools)).map(nameOf);
}

/** A pool's event also runs the pools that wait for it, and those that it waits for. The other rules list the pools anyway. */
export async function keysForEvent({ resource, name }: ChangedObject, scope: Scope): Promise<string[]> {
  const ours = await keys(scope);
  if (resource.kind !== Pools.kind || ours.length === 0) return ours;
  const pools = await scope.reader.list(Pools);
  const own = pools.filter((pool) => nameOf(pool) === name);
  const related = [
    name,
    ...followersOf(name, pools).map(({ pool }) => nameOf(pool)),
    ...own.flatMap(leadersOf).map((leader) => leader.name),
  ];
  return ours.filter((key) => related.includes(key));
}

export async function observe(name: string, scope: Scope): Promise<Snapshot | undefined> {
  const { reader } = scope;
  const pools = await reader.list(Pools, { ifUncollected: 'none' });
  const pool = await reader.get(Pools, name);
  const hasRecord = !!scope.record?.stored;
  const subject = { resource: Pools, object: pool ?? { metadata: metadata.parse({ name }) } };
  if (!pool) return hasRecord ? { subject, followers: [], hasRecord } : undefined;
  const followers = followersOf(name, pools);
  if (!isStaged(pool) && followers.length === 0) return { subject, gates: { subject, pool }, followers, hasRecord };

  const gates = await observeGates(pool, scope);
  const snapshot = { subject, gates, followers, hasRecord };
  const rollout = ifKnown(gates.rollout);
  if (!reader.isLive || !rollout) return snapshot;
  refuseNewer(scope.record?.stored);
  const stored = decodeEntry(record, scope.record?.stored);
  const own = stored?.uid === pool.metadata.uid ? stored : undefined;
  const facts = factsOf(rollout, rollout.target ?? null, ifKnown(gates.hasGuard));
  if (!needsLook(facts, rollout, followers, reader.now())) return { ...snapshot, watch: { record: own } };
  return { ...snapshot, watch: { record: own, reading: await look(rollout, own, scope).catch(asUnknown) } };
}

const NODES_AT_ONCE = 4;

async function look(rollout: Rollout, own: CanaryRecord | undefined, scope: Scope): Promise<Look> {
  const { reader, settings } = scope;
  if (!scope.record)
    throw new PoolwardenError('ApiError', "Poolwarden cannot read its own record of the pool's baseline.");
  const { pool } = rollout;
  const target = targetOf(rollout);
  const address = settings.get(ALERTMANAGER_URL);
  const selector = pool.spec.nodeSelector;
  // All that is judged of a node comes from one read. Otherwise one that has just started could look idle and cordoned.
  const [pools, selected, alerts] = await Promise.all([
    reader.list(Pools),
    selector && !isEmpty(selector) ? reader.list(WatchedNodes, { selector }) : [],
    address ? readAlerts(address) : undefined,
  ]);
  const nodes = nodesOf(pool, pools, selected)
    .filter((node) => !hasNoConfig(node))
    .map((node) => ({ node, progress: progressOf(node, target) }));
  const now = reader.now();
  const known = baselineFor(rollout, own, nodes, now);
  const names = nodesToRead(known, nodes, atOnce(pool, nodes.length), now);
  const pods = await pLimit(NODES_AT_ONCE).map(names, async (nodeName) => {
    const listed = await reader.list(WatchedPods, { nodeName });
    return [nodeName, listed.filter(({ spec }) => spec.nodeName === nodeName)] as const;
  });
  return { baseline: known, nodes, pods: new Map(pods), alerts };
}

function baselineFor(rollout: Rollout, own: CanaryRecord | undefined, nodes: Reading['nodes'], now: Date): Baseline {
  const { id } = targetOf(rollout);
  const { baseline: stored, reached = [] } = own ?? {};
  if (stored?.target === id) return stored;
  const isKnownGood = isPending(rollout) && isProven(rollout, reached);
  const wasInDoubt = stored && (!reached.includes(stored.target) || Object.keys(stored.signs).length > 0);
  return wasInDoubt && !isKnownGood ? carriedOver(stored, id, now) : newBaseline(id, nodes, !isKnownGood, now);
}
