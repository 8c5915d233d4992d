import { PoolwardenError } from '../../errors.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { counted } from '../../text.ts';
import { COSTS, costOf } from '../cost.ts';
import { differences } from '../differences.ts';
import { hasBadMaxUnavailable } from '../node-order.ts';
import { isPausedByUs } from '../pause/ownership.ts';
import { aboutPool, type Remark, remark } from '../remark.ts';
import type { Rollout } from '../rollout.ts';
import { predicate } from '../sentence.ts';
import { isGuarded } from '../window/settings.ts';
import type { WindowTimes } from '../window/state.ts';
import { whyTurnedOff } from '../window/view.ts';
import type { Draft } from './draft.ts';
import { forecastFromNodes } from './from-nodes.ts';
import { osConfigOf } from './layered-image.ts';
import type { PresentPool } from './present.ts';
import { judgeWindow } from './window.ts';

interface Timing {
  /** Whether the proposal ends a pause or a closed window that keeps a pending change from the nodes. */
  liftsPause: boolean;
  window: WindowTimes | null;
  remarks: Remark[];
}

type Change = Rollout['change'];

/**
 * The cost for the nodes as they are now, if that is lower than the cost of `change`, because the proposal takes back
 * something that is still pending.
 */
export function remainingAfter(change: Change, today: PresentPool | undefined, draft: Draft): Change {
  if (!change || !today || !pendingIn(today) || change.forecast.rebuild || osConfigOf(today.pool, draft))
    return undefined;
  const fromNodes = forecastFromNodes(change, draft);
  const rank = ({ forecast, effects, readOnlyPaths }: NonNullable<Change>): number =>
    readOnlyPaths.length > 0 ? 0 : COSTS.indexOf(costOf(forecast)) + Number(effects.length === 0) / 2;
  return fromNodes && rank(fromNodes) > rank(change) ? fromNodes : undefined;
}

function pendingIn(today: PresentPool | undefined): Change {
  return today?.rollout instanceof PoolwardenError ? undefined : today?.rollout.change;
}

/** How the proposal meets a pause, and a rollout that is already pending. */
export function timingOf(
  pool: Pool,
  today: PresentPool | undefined,
  { change, remaining }: Record<'change' | 'remaining', Change>,
  draft: Draft,
  exists: boolean,
): Timing {
  const pending = pendingIn(today);
  const { times, holdsPending, remarks } = judgeWindow(pool, today, { change, remaining }, draft);
  const wasHeld = !!today && (isStopped(today.pool) || holdsPending.before);
  const liftsPause = exists && wasHeld && !isStopped(pool) && !holdsPending.after;
  const about = aboutPool(nameOf(pool));
  const left = counted(pending?.pending.nodesLeft ?? 0, 'node');
  if (liftsPause && pending && !remaining) {
    const repair = today?.pool.spec.paused ? 'unpauses the pool' : 'corrects the maxUnavailable of the pool';
    const deed = holdsPending.before ? 'removes or opens the window of the pool' : repair;
    const message = `The proposal ${deed}. This starts a change that is already pending: ${left} ${predicate(pending.forecast)}.`;
    remarks.push(remark('warning', about, 'StartsPending', message));
  }
  if (change && staysPaused(pool))
    remarks.push(
      remark(
        'note',
        about,
        'HeldByPause',
        'The pool is paused, so this change reaches no node until someone unpauses the pool.',
      ),
    );
  if (remaining) {
    const message =
      'The proposal takes back a pending change that no node has yet. This is true only until a node starts that update. To be sure, have the pool paused until the proposal is rendered.';
    remarks.push(remark('note', about, 'TakesBackPending', message));
  } else if (change && pending && isTakenBack(pending, change)) {
    const message =
      'The proposal takes back the change that is pending in the pool. A node that has not yet started the pending update will not need to update at all.';
    remarks.push(remark('note', about, 'TakesBackPending', message));
  } else if (change && pending?.forecast.reboot) {
    const message = `A reboot is already pending for ${left}. A node that has not yet started that update gets both changes in one reboot.`;
    remarks.push(remark('note', about, 'RidesAlong', message));
  }
  return { liftsPause, window: times, remarks };
}

function isStopped(pool: Pool): boolean {
  return staysPaused(pool) || hasBadMaxUnavailable(pool);
}

/** Poolwarden's pause for a window comes and goes with that window, unless the pool is ignored. */
function staysPaused(pool: Pool): boolean {
  const isForWindow = isGuarded(pool) && isPausedByUs(pool) && !whyTurnedOff(pool);
  return pool.spec.paused && !isForWindow;
}

function isTakenBack(pending: NonNullable<Rollout['change']>, change: NonNullable<Rollout['change']>): boolean {
  if (change.gap || change.pending.estimated?.length || change.forecast.rebuild) return false;
  const { fields, files, units, passwd, gap } = differences(pending.pending.from, change.pending.to);
  return fields.length + files.length + units.length === 0 && !passwd && !gap;
}
