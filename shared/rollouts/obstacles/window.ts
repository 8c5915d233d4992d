import { PASSING_TARGET } from '../../annotations.ts';
import type { Pool } from '../../openshift/pools.ts';
import type { StallReason } from '../../reasons.ts';
import type { Health } from '../health.ts';
import type { Remark } from '../remark.ts';
import { hasWindow, isGuarded } from '../window/settings.ts';
import { windowStateOf } from '../window/state.ts';
import { openCommand } from '../window/words.ts';

/** The cures of these send a node to another config. */
const CURED_BY_ROLLOUT: StallReason[] = ['NodeDegraded', 'NodeConfigMissing', 'NodeNotReady', 'PoolDegraded'];

/** Whether the guard refuses the pool's next node, so that waiting is no stall. */
export function isWindowClosed({ pool, target }: Health, now: Date): boolean {
  const isLetThrough = pool.metadata.annotations[PASSING_TARGET] === pool.spec.configuration.name;
  return hasWindow(pool) && isGuarded(pool) && !isLetThrough && !windowStateOf(pool, target, now).times.open;
}

/** The advice comes first, so that the message still ends with its own command. */
export function withWindowAdvice(blocker: Remark<StallReason>, pool: Pool): Remark<StallReason> {
  if (!CURED_BY_ROLLOUT.includes(blocker.reason)) return blocker;
  const advice = `The pool's maintenance window is closed. If the cure drains or reboots a node, first open the window with \`${openCommand(pool)}\`.`;
  return { ...blocker, message: `${advice} ${blocker.message}` };
}
