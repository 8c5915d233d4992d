import { FREEZE, PASSING_TARGET } from '../../annotations.ts';
import type { Scope, Subject } from '../../engine/rule.ts';
import { orUnknown, type PoolwardenError } from '../../errors.ts';
import { describeMistypedName, hasWindow, isGuarded } from '../../gates/window/settings.ts';
import { nameOf } from '../../openshift/meta.ts';
import { type Pool, Pools } from '../../openshift/pools.ts';
import { readGuard } from '../../pools/read-guard.ts';
import { observe as observeRollout, type Snapshot as RolloutSnapshot } from '../rollout/observe.ts';

export interface Snapshot {
  subject: Subject;
  pool: Pool;
  /** Read only for a pool that has a window, or has just lost it. */
  rollout?: RolloutSnapshot;
  /** An error if the files do not show it. Undefined if it was not read. */
  hasGuard?: boolean | PoolwardenError;
}

export function hasOurAnnotations(pool: Pool): boolean {
  return isGuarded(pool) || PASSING_TARGET in pool.metadata.annotations;
}

/** Any other pool is no key, so that it costs not even a read of the ledger. */
function concernsUs(pool: Pool | undefined): pool is Pool {
  return (
    !!pool &&
    (hasWindow(pool) || hasOurAnnotations(pool) || FREEZE in pool.metadata.annotations || !!describeMistypedName(pool))
  );
}

export async function keys({ reader }: Scope): Promise<string[]> {
  return (await reader.list(Pools, { ifUncollected: 'none' })).filter(concernsUs).map(nameOf);
}

export async function keysForPool(name: string, { reader }: Scope): Promise<string[]> {
  return concernsUs(await reader.get(Pools, name)) ? [name] : [];
}

export async function observe(name: string, scope: Scope): Promise<Snapshot | undefined> {
  const pool = await scope.reader.get(Pools, name);
  if (!pool) return undefined;
  const subject = { resource: Pools, object: pool };
  if (!hasWindow(pool) && !hasOurAnnotations(pool)) return { subject, pool };
  const [rollout, hasGuard] = await Promise.all([
    observeRollout(name, scope),
    hasWindow(pool) ? orUnknown(() => readGuard(scope.reader)) : undefined,
  ]);
  return { subject, pool, rollout, hasGuard };
}
