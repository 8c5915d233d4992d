import { IGNORE, WINDOW } from '../../annotations.ts';
import { type KubeObject, nameOf } from '../../openshift/meta.ts';
import { isControlPlane, type Pool } from '../../openshift/pools.ts';
import type { Reason } from '../../reasons.ts';
import { isPausedByUs, whyNeverPaused } from '../pause/ownership.ts';
import { whyKeptForSriov } from '../pause/sriov.ts';
import { whyStranded } from '../pause/stranded.ts';
import { aboutPool, type Remark, remark } from '../remark.ts';
import type { Rollout } from '../rollout.ts';
import { type Passage, passageOf } from './passage.ts';
import { describeMistypedName, hasWindow, isGuarded } from './settings.ts';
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

const ENDS_BY_ITSELF =
  'The window allows the change. Poolwarden ends its own pause at its next event or timed check, once any new image is ready.';
const NO_GUARD =
  'The admission policy poolwarden-window-guard is not in force. It needs OpenShift 4.17, and comes with the overlays standalone and numa, but not with observe mode.';

/** Whole sentences that say why a pool cannot have the window that it asks for. */
export function whyNoWindow(pool: Pool, hasGuard: boolean | undefined): string | undefined {
  // A pool that a proposal creates has no managedFields yet.
  const why = pool.metadata.uid || isControlPlane(pool) ? whyNeverPaused(pool) : undefined;
  const subject = `Pool ${nameOf(pool)} gets no maintenance window`;
  if (why && hasGuard !== false && isGuarded(pool))
    return `${subject} any more, and none of its nodes can update until you remove the annotation ${WINDOW}. ${why}`;
  const cause = why ?? (hasGuard === false ? NO_GUARD : undefined);
  return cause && `${subject}, so its nodes can reboot at any time. ${cause}`;
}

export function viewOfWindow(rollout: Rollout, { target, hasGuard, at }: WindowFacts): WindowView {
  const { pool, change } = rollout;
  const say = (severity: Remark['severity'], reason: Reason, message: string, brief?: string): Remark => ({
    ...remark(severity, aboutPool(nameOf(pool)), reason, message),
    brief,
  });
  if (!hasWindow(pool)) {
    const mistyped = describeMistypedName(pool);
    return { remarks: mistyped ? [say('warning', 'WindowUnreadable', mistyped, 'it has no window')] : [] };
  }
  const impossible = whyTurnedOff(pool) ?? whyNoWindow(pool, hasGuard);
  if (impossible) return { remarks: [say('warning', 'WindowNotPossible', impossible, 'its window does nothing')] };

  const state = windowStateOf(pool, target, at);
  const passage = passageOf(state, rollout);
  const { problem, awaitsPerson, times, zone } = state;
  const stuck = whyItStaysClosed(pool);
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
    stuck && say('warning', 'HoldStranded', stuck, 'its window will not open'),
    awaitsPerson && say('warning', 'ReleaseChanged', describeNewMinorRelease(pool), 'waits for a person'),
    waits && say('note', 'AwaitingWindow', describeWait(pool, state, change), brief),
    !waits && isPausedByUs(pool) && say('note', 'PauseStays', whyKeptForSriov(pool) ?? ENDS_BY_ITSELF),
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

function whyItStaysClosed(pool: Pool): string | undefined {
  if (/^(true|false)$/i.test(pool.metadata.annotations[IGNORE] ?? 'false'))
    return whyStranded(pool, undefined)?.message;
  return `The annotation ${IGNORE} is neither true nor false. Until that is corrected, Poolwarden writes nothing for the pool, so its window does not open.`;
}
