import { PoolwardenError } from '../../errors.ts';
import type { Pool } from '../../openshift/pools.ts';
import { counted } from '../../text.ts';
import { differences } from '../differences.ts';
import type { Rollout } from '../rollout.ts';
import { predicate } from '../sentence.ts';
import type { PresentPool } from './present.ts';

export interface Timing {
  liftsPause: boolean;
  notes: { reason: string; message: string }[];
}

/** How the proposal meets a pause, and a rollout that is already pending. */
export function timingOf(
  pool: Pool,
  today: PresentPool | undefined,
  change: Rollout['change'],
  exists: boolean,
): Timing {
  const pending = today?.rollout instanceof PoolwardenError ? undefined : today?.rollout.change;
  const liftsPause = exists && !!today?.pool.spec.paused && !pool.spec.paused;
  const notes: Timing['notes'] = [];
  const left = counted(pending?.pending.nodesLeft ?? 0, 'node');
  if (liftsPause && pending) {
    const message = `Lifting the pause starts the change that is already pending: ${left} ${predicate(pending.forecast)}.`;
    notes.push({ reason: 'StartsPending', message });
  }
  if (change && pool.spec.paused)
    notes.push({
      reason: 'HeldByPause',
      message: 'The pool is paused, so no node is touched until someone unpauses it.',
    });
  if (change && pending && isTakenBack(pending, change)) {
    const message =
      'This takes back the change that is pending. A node that has not begun that update has nothing to do.';
    notes.push({ reason: 'TakesBackPending', message });
  } else if (change && pending?.forecast.reboot) {
    const message = `A reboot is already pending for ${left}. On each that has not begun its update, this change rides along and costs no second reboot.`;
    notes.push({ reason: 'RidesAlong', message });
  }
  return { liftsPause, notes };
}

function isTakenBack(pending: NonNullable<Rollout['change']>, change: NonNullable<Rollout['change']>): boolean {
  if (change.gap || change.pending.estimated?.length || change.forecast.rebuild) return false;
  const { fields, files, units, passwd, gap } = differences(pending.pending.from, change.pending.to);
  return fields.length + files.length + units.length === 0 && !passwd && !gap;
}
