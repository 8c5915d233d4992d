import { IGNORE, STARTS_UNTIL } from '../../annotations.ts';
import { type KubeObject, nameOf } from '../../openshift/meta.ts';
import { isControlPlane, type Pool } from '../../openshift/pools.ts';
import type { Reason } from '../../reasons.ts';
import { whyNeverPaused } from '../pause/ownership.ts';
import { aboutPool, type Remark, remark } from '../remark.ts';
import type { Rollout } from '../rollout.ts';
import { type Passage, passageOf } from './passage.ts';
import { describeMistypedName, hasWindow } from './settings.ts';
import { type WindowState, windowStateOf } from './state.ts';
import {
  describeDelays,
  describeNewMinorRelease,
  describePassing,
  describeWait,
  describeWindow,
  wallClock,
} from './words.ts';

/** What the commands show of a pool's window. Without `state`, the pool has no window that works. */
export interface WindowView {
  state?: WindowState;
  passage?: Passage;
  remarks: Remark[];
}

export interface WindowFacts {
  target: KubeObject | undefined;
  /** Undefined if it could not be read. */
  hasGuard: boolean | undefined;
  at: Date;
}

/** Whole sentences that say why a pool cannot have the window that it asks for. */
export function whyNoWindow(pool: Pool, hasGuard: boolean | undefined): string | undefined {
  const why =
    // A pool that a proposal creates has no managedFields yet.
    (pool.metadata.uid || isControlPlane(pool) ? whyNeverPaused(pool) : undefined) ??
    (hasGuard === false &&
      'The admission policy poolwarden-window-guard is not in force. It needs OpenShift 4.17, and comes with the overlays standalone and numa, but not with observe mode.');
  return why
    ? `Pool ${nameOf(pool)} gets no maintenance window, so its nodes can reboot at any time. ${why}`
    : undefined;
}

export function viewOfWindow(rollout: Rollout, { target, hasGuard, at }: WindowFacts): WindowView {
  const { pool, change } = rollout;
  const say = (severity: Remark['severity'], reason: Reason, message: string, brief?: string): Remark => ({
    ...remark(severity, aboutPool(nameOf(pool)), reason, message),
    brief,
  });
  const impossible = hasWindow(pool) ? (whyTurnedOff(pool) ?? whyNoWindow(pool, hasGuard)) : describeMistypedName(pool);
  if (impossible) return { remarks: [say('warning', 'WindowNotPossible', impossible, 'its window does nothing')] };
  if (!hasWindow(pool)) return { remarks: [] };

  const state = windowStateOf(pool, target, at);
  const passage = passageOf(state, rollout);
  const { problem, awaitsPerson, times, zone } = state;
  const waits = passage === 'waits';
  const brief = times.opensAt ? `waits for ${wallClock(times.opensAt, zone).join(', ')}` : 'waits for its window';
  const remarks = [
    problem &&
      say(
        waits ? 'blocker' : 'warning',
        'WindowUnreadable',
        `${problem} The window stays closed until that is corrected.`,
        'its window cannot be read',
      ),
    awaitsPerson && say('warning', 'ReleaseChanged', describeNewMinorRelease(pool), 'waits for a person'),
    waits && say('note', 'AwaitingWindow', describeWait(pool, state, change), brief),
    passage === 'passes' && say('note', 'ChangePasses', describePassing(pool)),
    passage === 'rolls' && say('note', 'WindowOpen', describeWindow(pool, state)),
    ...(waits ? describeDelays(pool, change) : []).map((message) => say('warning', 'WindowDelays', message)),
  ];
  return { state, passage, remarks: remarks.flatMap((each) => each || []) };
}

export function whyTurnedOff(pool: Pool): string | undefined {
  if (pool.metadata.annotations[IGNORE]?.toLowerCase() !== 'true') return undefined;
  return `Pool ${nameOf(pool)} has the annotation ${IGNORE}, which turns its maintenance window off.`;
}

/** The guard knows only what the rule has told it. So a window that is closed `now` may not be enforced yet. */
export function unenforced(pool: Pool, now: Date): Remark[] {
  const { times, startsUntil } = windowStateOf(pool, undefined, now);
  const told = pool.metadata.annotations[STARTS_UNTIL];
  if (told === startsUntil || (times.open && Date.parse(told ?? '') <= Date.parse(startsUntil))) return [];
  const message = `Poolwarden has not acted on the present window of pool ${nameOf(pool)}, so nodes can still start outside it. If this lasts for more than a minute, run: poolwarden status`;
  return [
    {
      ...remark('warning', aboutPool(nameOf(pool)), 'WindowNotEnforced', message),
      brief: 'its window is not enforced',
    },
  ];
}
