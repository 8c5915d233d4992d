import { DAY_MS } from '../../clock.ts';
import type { Scope, Subject } from '../../engine/rule.ts';
import { ifKnown } from '../../errors.ts';
import { decide, dueOpeningOf, wasArmed } from '../../gates/decision.ts';
import { hasWindow } from '../../gates/window/settings.ts';
import { Pools } from '../../openshift/pools.ts';
import { readBudgetsInTheWay } from '../../pools/outlook/read-pods.ts';
import { factsOfHealth, readHealth } from '../../pools/read-health.ts';
import type { Health } from '../../rollouts/health.ts';
import type { Remark } from '../../rollouts/remark.ts';

export interface Snapshot extends Health {
  /** The PodDisruptionBudgets in the way. They and every node's readiness are read only if reboots are due in a day. */
  budgets?: Remark[];
}

export async function observe(name: string, { reader }: Scope): Promise<(Snapshot & { subject: Subject }) | undefined> {
  const pool = await reader.get(Pools, name);
  if (!pool) return undefined;
  const subject = { resource: Pools, object: pool };
  const health = await readHealth(reader, pool);
  if (!hasWindow(pool) || !isDueWithinDay(health, reader.now())) return { ...health, subject };
  const mayDrain = health.behind.length > 0 && ifKnown(health.rollout)?.change?.forecast.drain !== false;
  const [withReadiness, budgets] = await Promise.all([
    readHealth(reader, pool, { forOrder: true }),
    mayDrain ? readBudgetsInTheWay(reader, health.behind) : [],
  ]);
  return { ...withReadiness, budgets, subject };
}

function isDueWithinDay(health: Health, now: Date): boolean {
  const opening = dueOpeningOf(decide(factsOfHealth(health, wasArmed(health.pool)), now));
  return !!opening && Date.parse(opening) - now.getTime() <= DAY_MS;
}
