import { PASSING_TARGET } from '../../annotations.ts';
import type { Scope, Subject } from '../../engine/rule.ts';
import type { ChangedObject } from '../../engine/run-request.ts';
import { commonReasons } from '../../engine/verdict.ts';
import { PoolwardenError, Unknown } from '../../errors.ts';
import { keeperOf } from '../../gates/decision.ts';
import { describeMistypedName, hasWindow } from '../../gates/window/settings.ts';
import { nameOf } from '../../openshift/meta.ts';
import { type Pool, Pools } from '../../openshift/pools.ts';
import { armingOf, readGuard } from '../../pools/read-guard.ts';
import { observe as observeRollout, type Snapshot as RolloutSnapshot } from '../rollout/observe.ts';

export interface Snapshot {
  subject: Subject;
  pool: Pool;
  /** Read only for a pool that has a window, or has just lost it. */
  rollout?: RolloutSnapshot | Unknown;
  /** Undefined if it was not read. */
  hasGuard?: boolean | Unknown;
}

/** Whether this rule looks after the pool's pause, or has left something on it. */
export function isKept(pool: Pool): boolean {
  const keeper = keeperOf(pool);
  return keeper === 'window' || (keeper === 'rollout' && PASSING_TARGET in pool.metadata.annotations);
}

/** Any other pool is no key, so that it costs not even a read of the ledger. */
function concernsUs(pool: Pool): boolean {
  return isKept(pool) || (!hasWindow(pool) && !!describeMistypedName(pool));
}

export async function keys({ reader }: Scope): Promise<string[]> {
  return (await reader.list(Pools, { ifUncollected: 'none' })).filter(concernsUs).map(nameOf);
}

/** An edit of the node disruption policies can turn a change that is passing into a reboot, in any pool. */
export async function keysForEvent({ resource, name }: ChangedObject, scope: Scope): Promise<string[]> {
  return (await keys(scope)).filter((key) => resource.kind !== Pools.kind || key === name);
}

export async function observe(name: string, scope: Scope): Promise<Snapshot | undefined> {
  const pool = await scope.reader.get(Pools, name);
  if (!pool) return undefined;
  return isKept(pool) ? observeGates(pool, scope) : { subject: { resource: Pools, object: pool }, pool };
}

/** A window must close even if the rest cannot be read, so a failed read is left to the plan. */
export async function observeGates(pool: Pool, scope: Scope): Promise<Snapshot> {
  const arming = armingOf(pool);
  const [rollout, hasGuard] = await Promise.all([
    observeRollout(nameOf(pool), scope).catch(asUnknown),
    arming ? readGuard(scope.reader, arming).catch(asUnknown) : undefined,
  ]);
  return { subject: { resource: Pools, object: pool }, pool, rollout, hasGuard };
}

export function asUnknown(error: unknown): Unknown {
  if (error instanceof PoolwardenError && error.reason in commonReasons) return new Unknown(error);
  throw error;
}
