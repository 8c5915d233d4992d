import { Unknown } from '../errors.ts';
import type { Decision } from '../gates/decision.ts';
import { decide } from '../gates/decision.ts';
import { factsOf, isHarmless } from '../gates/facts.ts';
import { gateRemarks } from '../gates/remarks.ts';
import { isGuarded, settingMeantBy } from '../gates/window/settings.ts';
import { describeWindow } from '../gates/words.ts';
import { nameOf } from '../openshift/meta.ts';
import { isControlPlane, type Pool } from '../openshift/pools.ts';
import type { Rollout } from '../rollouts/health.ts';
import { aboutPool, isBlocker, type Remark, remark } from '../rollouts/remark.ts';
import { shellWord } from '../text.ts';
import type { Draft } from './draft.ts';
import type { PresentPool } from './present.ts';

/** The gates of a pool under a proposal. */
export interface GatesOutcome {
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
  const decideFor = (of: Pool, rollout: Partial<Rollout> = {}): Decision =>
    decide(factsOf({ image: undefined, ...rollout, pool: of }, target, hasGuard), now);
  const after = decideFor(pool, known);

  const change = changes.remaining ?? changes.change;
  // A harmless change cannot pass a change that is waiting, because both are in the same target.
  const isBehindOther = after.window?.passage === 'waits' && !changes.remaining && change && isHarmless(change);
  const proposed = !change || isBehindOther ? after : decideFor(pool, { image: known?.image, change });
  const [was, is] = [today?.pool.metadata.annotations ?? {}, pool.metadata.annotations];
  const isEdited = Object.keys({ ...was, ...is }).some((name) => settingMeantBy(name) && was[name] !== is[name]);
  const isFault = ({ reason }: Remark): boolean =>
    reason === 'WindowUnreadable' || (reason === 'WindowNotPossible' && isControlPlane(pool));
  const remarks = [...gateRemarks(proposed)].map(
    (each): Remark => (isFault(each) ? { ...each, severity: isEdited ? 'blocker' : 'warning' } : each),
  );
  const news = proposed.window
    ? describeWindow(pool, proposed.window)
    : `Pool ${nameOf(pool)} then has no maintenance window.`;
  return {
    before: today && decideFor(today.pool, known),
    after,
    proposed,
    remarks: [
      ...(isEdited && !remarks.some(isBlocker)
        ? [remark('note', aboutPool(nameOf(pool)), 'WindowChanged', `The proposal changes the window. ${news}`)]
        : []),
      ...(proposed.window && change && (!today || !isGuarded(today.pool)) && isEdited ? [applyWindowFirst(pool)] : []),
      ...remarks,
    ],
  };
}

function applyWindowFirst(pool: Pool): Remark {
  const message =
    'A node can start within seconds of a change, so apply the new window before the rest of the proposal. ' +
    `It is in force once \`poolwarden pools ${shellWord(nameOf(pool))}\` no longer warns about it.`;
  return remark('warning', aboutPool(nameOf(pool)), 'WindowNotEnforced', message);
}
