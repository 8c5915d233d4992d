import { mcoAnnotation, type Node } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { costOf } from '../cost.ts';
import type { Rollout } from '../rollout.ts';
import type { WindowState } from './state.ts';

export type Change = NonNullable<Rollout['change']>;

/**
 * What a window does with a pool's pending change. With `idle`, no node is left to start. With `rolls`, the window is
 * open. With `passes`, it is closed, but the change is harmless.
 */
export type Passage = 'idle' | 'rolls' | 'passes' | 'waits';

export function passageOf({ times, holdsAll }: WindowState, rollout: Rollout): Passage {
  const { pool, change, missingConfig, gap } = rollout;
  if (!missingConfig && !gap && (!change || hasEveryNodeStarted(change))) return 'idle';
  if (times.open) return 'rolls';
  return change && !holdsAll && isHarmless(pool, change) ? 'passes' : 'waits';
}

/** Whether it is certain that no node would drain or reboot, from what it runs. */
export function isHarmless(pool: Pool, { forecast, pending, readOnlyPaths, gap }: Change): boolean {
  // The guard lets no node through that comes from another pool, or that gets a new image.
  const isOfOtherPool = (name: string): boolean =>
    (/^rendered-(.+)-[0-9a-f]{32}$/.exec(name)?.[1] ?? nameOf(pool)) !== nameOf(pool);
  const hasNewcomer = pending.journeys.some(({ start, stop }) => isOfOtherPool(nameOf(stop ?? start)));
  return costOf(forecast) === 'no reboot' && !forecast.rebuild && readOnlyPaths.length === 0 && !gap && !hasNewcomer;
}

/** How many nodes have not been sent to the target yet. A node that has been sent finishes, whatever the window says. */
export function nodesToStart({ pending: { journeys, to, nodesLeft } }: Change): number {
  const isSent = (node: Node): boolean =>
    mcoAnnotation(node, 'desiredConfig') === nameOf(to) && mcoAnnotation(node, 'currentConfig') !== nameOf(to);
  return nodesLeft - journeys.flatMap(({ nodes }) => nodes).filter(isSent).length;
}

function hasEveryNodeStarted(change: Change): boolean {
  return change.pending.nodesLeft > 0 && nodesToStart(change) === 0 && !change.forecast.waitingFor;
}
