import { STOPPED } from '../annotations.ts';
import { Unknown } from '../errors.ts';
import { canarySettingMeantBy, isStaged } from '../gates/canary/settings.ts';
import { type Decision, decide } from '../gates/decision.ts';
import { factsOf, isHarmless } from '../gates/facts.ts';
import { gateRemarks } from '../gates/remarks.ts';
import { isGuarded, settingMeantBy } from '../gates/window/settings.ts';
import { describeWindow } from '../gates/words.ts';
import { nameOf } from '../openshift/meta.ts';
import { isControlPlane, type Pool } from '../openshift/pools.ts';
import type { Reason } from '../reasons.ts';
import type { Rollout } from '../rollouts/health.ts';
import { aboutPool, isBlocker, type Remark, remark } from '../rollouts/remark.ts';
import { named, shellWord } from '../text.ts';
import type { Draft } from './draft.ts';
import type { PresentPool } from './present.ts';

/** The gates of a pool under a proposal. */
interface GatesOutcome {
  /** For the change that is pending today, before and after the proposal. A new pool has no `before`. */
  before: Decision | undefined;
  after: Decision;
  /** For all that the nodes have before them after the proposal. */
  proposed: Decision;
  remarks: Remark[];
}

type Changes = Record<'change' | 'remaining', Rollout['change']>;

export function judgeGates(pool: Pool, today: PresentPool | undefined, changes: Changes, draft: Draft): GatesOutcome {
  const { hasGuard, now } = draft.present;
  const target = draft.presentConfigs.get(pool.spec.configuration.name);
  const known: Partial<Rollout> | undefined =
    today?.rollout instanceof Unknown ? { gap: today.rollout.gap } : today?.rollout;
  const proposedPools = [...draft.pools.values()];
  const decideFor = (of: Pool, rollout: Partial<Rollout> = {}, pools = proposedPools): Decision =>
    decide(factsOf({ image: undefined, ...rollout, pool: of, pools }, target, hasGuard), now);
  const after = decideFor(pool, known);

  const change = changes.remaining ?? changes.change;
  // A harmless change cannot pass a change that is waiting, because both are in the same target.
  const isBehindOther = after.window?.passage === 'waits' && !changes.remaining && change && isHarmless(change);
  const proposed = !change || isBehindOther ? after : decideFor(pool, { image: known?.image, change });
  return {
    before:
      today &&
      decideFor(
        today.pool,
        known,
        draft.present.pools.map((each) => each.pool),
      ),
    after,
    proposed,
    remarks: remarksOn(proposed, today?.pool, !!change),
  };
}

/** A fault in a pool's settings blocks the proposal that edits them. Otherwise it was there before, and is a warning. */
function remarksOn(proposed: Decision, today: Pool | undefined, hasChange: boolean): Remark[] {
  const { pool } = proposed.facts;
  const [was, is] = [today?.metadata.annotations ?? {}, pool.metadata.annotations];
  const edited = Object.keys({ ...was, ...is }).filter((name) => was[name] !== is[name]);
  const editsWindow = edited.some(settingMeantBy);
  const editsCanary = edited.some((name) => name !== STOPPED && canarySettingMeantBy(name));
  const faults = new Map<Reason, boolean>([
    ['WindowUnreadable', editsWindow],
    ['CanaryUnreadable', editsCanary],
    ['WindowNotPossible', editsWindow && isControlPlane(pool)],
    ['CanaryNotPossible', editsCanary && isControlPlane(pool)],
    // The proposal may well be the revert.
    ['FaultFound', false],
  ]);
  const remarks = [...gateRemarks(proposed)].map((each): Remark => {
    const blocks = faults.get(each.reason);
    return blocks === undefined ? each : { ...each, severity: blocks ? 'blocker' : 'warning' };
  });
  if (remarks.some(isBlocker)) return remarks;
  const note = (reason: Reason, message: string): Remark => remark('note', aboutPool(nameOf(pool)), reason, message);
  const gainsWindow = editsWindow && proposed.window && !(today && isGuarded(today));
  const gainsCanary = editsCanary && proposed.turn && !(today && isStaged(today));
  return [
    ...(editsWindow ? [note('WindowChanged', `The proposal changes the window. ${describeNewWindow(proposed)}`)] : []),
    ...(editsCanary ? [note('CanaryChanged', describeNewStaging(proposed))] : []),
    ...(hasChange && (gainsWindow || gainsCanary) ? [applyAnnotationsFirst(pool)] : []),
    ...remarks,
  ];
}

function describeNewWindow({ facts: { pool }, window }: Decision): string {
  return window ? describeWindow(pool, window) : `Pool ${nameOf(pool)} then has no maintenance window.`;
}

function describeNewStaging({ facts: { pool }, turn }: Decision): string {
  const { soakMs, leaders = [] } = turn?.staging ?? {};
  const ofCanary = soakMs === undefined ? 'has no canary' : 'updates one node first';
  const ofOthers =
    leaders.length > 0
      ? named(
          'pool',
          leaders.map(({ name }) => name),
          3,
        )
      : 'no other pool';
  return `After the proposal, pool ${nameOf(pool)} ${ofCanary}, and waits for ${ofOthers}.`;
}

function applyAnnotationsFirst(pool: Pool): Remark {
  const message =
    "A node can start within seconds of a change, so apply the pool's annotations before the rest of the proposal. " +
    `They are in force once \`poolwarden pools ${shellWord(nameOf(pool))}\` no longer warns about them.`;
  return remark('warning', aboutPool(nameOf(pool)), 'WindowNotEnforced', message);
}
