import { HOLD, PASSING_TARGET, STARTS_UNTIL } from '../../annotations.ts';
import { CLEAN, cleanupVerdict } from '../../engine/cleanup.ts';
import { noWrites, type Plan } from '../../engine/plan.ts';
import type { Cleanup } from '../../engine/rule.ts';
import { nameOf } from '../../openshift/meta.ts';
import { Pools } from '../../openshift/pools.ts';
import { isPausedByUs } from '../../rollouts/pause/ownership.ts';
import { planPause } from '../../rollouts/pause/plan-pause.ts';
import { whyKeptForSriov } from '../../rollouts/pause/sriov.ts';
import { predicate } from '../../rollouts/sentence.ts';
import { isHarmless, passageOf } from '../../rollouts/window/passage.ts';
import { hasWindow } from '../../rollouts/window/settings.ts';
import { isGuardOpen, windowStateOf } from '../../rollouts/window/state.ts';
import { counted, shellWord } from '../../text.ts';
import { observe as observeRollout, type Snapshot } from '../rollout/observe.ts';
import { poolWrite } from '../rollout/pool-write.ts';
import { hasOurAnnotations } from './observe.ts';
import { pauseReasons } from './pause-reasons.ts';
import { verdict } from './reasons.ts';

const REMOVED = { [STARTS_UNTIL]: null, [PASSING_TARGET]: null };

export const cleanup: Cleanup = {
  keys: async ({ reader }) => (await reader.list(Pools)).filter(hasOurAnnotations).map(nameOf),
  async observe(name, scope) {
    const rollout = await observeRollout(name, scope);
    return (
      rollout && {
        subject: rollout.subject,
        plan: hasOurAnnotations(rollout.pool) ? planCleanup(rollout, new Date()) : CLEAN,
      }
    );
  },
};

/** Cleanup never starts a reboot. A pool that waits for its window stays paused, or is paused if only the guard held it. */
function planCleanup(rollout: Snapshot, now: Date): Plan {
  const { pool, target } = rollout;
  const forSriov = whyKeptForSriov(pool);
  if (forSriov) return noWrites(verdict('HoldStranded', `${forSriov} Run cleanup again after that.`));
  const staysPaused = mustWait(rollout, now);
  const reasons = staysPaused ? pauseReasons(rollout, 'needed') : [];
  const { change, stranded } = planPause(pool, target, reasons);
  const isLeftToPerson = staysPaused || !!stranded;
  const message = change?.message ?? 'Poolwarden wrote these annotations for the maintenance window, and removes them.';
  const why = staysPaused
    ? verdict('PausedForWindow', 'Poolwarden keeps the pool paused, so that no node starts.')
    : cleanupVerdict('Removed', message);
  const step = poolWrite(rollout, change?.patch, isLeftToPerson ? {} : REMOVED, why);
  return {
    steps: step.changes.length > 0 ? [step] : [],
    verdict: isLeftToPerson ? verdict('HoldStranded', describeWayOut(rollout)) : CLEAN.verdict,
  };
}

function mustWait(rollout: Snapshot, now: Date): boolean {
  const { pool, target, change } = rollout;
  if (pool.spec.paused && !isPausedByUs(pool)) return false;
  const state = windowStateOf(pool, target, now);
  const passage = passageOf(state, rollout);
  if (passage === 'waits') return hasWindow(pool) || pool.spec.paused;
  const isHeld = pool.spec.paused || (hasWindow(pool) && !isGuardOpen(pool, now));
  return passage === 'rolls' && isHeld && !(change && isHarmless(pool, change));
}

function describeWayOut({ pool, change }: Snapshot): string {
  const patch = JSON.stringify({ metadata: { annotations: { ...REMOVED, [HOLD]: null } }, spec: { paused: false } });
  const cost = change
    ? `${counted(change.pending.nodesLeft, 'node')} ${predicate(change.forecast)}`
    : 'any waiting change starts';
  return `Pool ${nameOf(pool)} stays paused, because cleanup never starts a change that waits for its window. When you unpause it, ${cost}. To do that: oc patch machineconfigpool ${shellWord(nameOf(pool))} --type merge -p ${shellWord(patch)}`;
}
