import { PoolwardenError } from '../../errors.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { counted } from '../../text.ts';
import { differences } from '../differences.ts';
import { aboutPool, type Remark, remark } from '../remark.ts';
import type { Rollout } from '../rollout.ts';
import { predicate } from '../sentence.ts';
import type { PresentPool } from './present.ts';

interface Timing {
  liftsPause: boolean;
  remarks: Remark[];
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
  const about = aboutPool(nameOf(pool));
  const remarks: Remark[] = [];
  const left = counted(pending?.pending.nodesLeft ?? 0, 'node');
  if (liftsPause && pending) {
    const message = `The proposal unpauses the pool. This starts a change that is already pending: ${left} ${predicate(pending.forecast)}.`;
    remarks.push(remark('warning', about, 'StartsPending', message));
  }
  if (change && pool.spec.paused)
    remarks.push(
      remark(
        'note',
        about,
        'HeldByPause',
        'The pool is paused, so this change reaches no node until someone unpauses the pool.',
      ),
    );
  if (change && pending && isTakenBack(pending, change)) {
    const message =
      'The proposal takes back the change that is pending in the pool. A node that has not yet started the pending update will not need to update at all.';
    remarks.push(remark('note', about, 'TakesBackPending', message));
  } else if (change && pending?.forecast.reboot) {
    const message = `A reboot is already pending for ${left}. A node that has not yet started that update gets both changes in one reboot.`;
    remarks.push(remark('note', about, 'RidesAlong', message));
  }
  return { liftsPause, remarks };
}

function isTakenBack(pending: NonNullable<Rollout['change']>, change: NonNullable<Rollout['change']>): boolean {
  if (change.gap || change.pending.estimated?.length || change.forecast.rebuild) return false;
  const { fields, files, units, passwd, gap } = differences(pending.pending.from, change.pending.to);
  return fields.length + files.length + units.length === 0 && !passwd && !gap;
}
