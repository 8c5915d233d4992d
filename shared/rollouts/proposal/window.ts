import { PoolwardenError } from '../../errors.ts';
import { nameOf } from '../../openshift/meta.ts';
import { isControlPlane, type Pool } from '../../openshift/pools.ts';
import { shellWord } from '../../text.ts';
import { aboutPool, isBlocker, type Remark, remark } from '../remark.ts';
import type { Rollout } from '../rollout.ts';
import { isHarmless } from '../window/passage.ts';
import { isGuarded, settingMeantBy } from '../window/settings.ts';
import type { WindowTimes } from '../window/state.ts';
import { viewOfWindow, type WindowView } from '../window/view.ts';
import { describeWindow } from '../window/words.ts';
import type { Draft } from './draft.ts';
import type { PresentPool } from './present.ts';

/** A pool's window under a proposal. */
export interface WindowOutcome {
  times: WindowTimes | null;
  /** Whether the window keeps the change that is pending today from the nodes, before and after the proposal. */
  holdsPending: { before: boolean; after: boolean };
  remarks: Remark[];
}

type Changes = Record<'change' | 'remaining', Rollout['change']>;

export function judgeWindow(pool: Pool, today: PresentPool | undefined, changes: Changes, draft: Draft): WindowOutcome {
  const { hasGuard, now } = draft.present;
  const facts = { target: draft.presentConfigs.get(pool.spec.configuration.name), hasGuard, at: now };
  const known: Partial<Rollout> | undefined =
    today?.rollout instanceof PoolwardenError ? { gap: today.rollout } : today?.rollout;
  const viewOf = (of: Pool, rollout: Partial<Rollout> = {}): WindowView =>
    viewOfWindow({ image: undefined, ...rollout, pool: of }, facts);
  const [before, after] = [today?.pool ?? pool, pool].map((each) => viewOf(each, known).passage === 'waits');

  // A harmless change cannot pass a change that is waiting, because both are in the same target.
  const isBehindOther = !!after && !changes.remaining;
  const change = changes.remaining ?? changes.change;
  const view = viewOf(pool, { change: change && isBehindOther && isHarmless(pool, change) ? known?.change : change });
  const [was, is] = [today?.pool.metadata.annotations ?? {}, pool.metadata.annotations];
  const isEdited = Object.keys({ ...was, ...is }).some((name) => settingMeantBy(name) && was[name] !== is[name]);
  const isFault = ({ reason }: Remark): boolean =>
    reason === 'WindowUnreadable' || (reason === 'WindowNotPossible' && isControlPlane(pool));
  const remarks = view.remarks.map(
    (each): Remark => (isFault(each) ? { ...each, severity: isEdited ? 'blocker' : 'warning' } : each),
  );
  const news = view.state ? describeWindow(pool, view.state) : `Pool ${nameOf(pool)} then has no maintenance window.`;
  return {
    times: view.state?.times ?? null,
    holdsPending: { before: !!before, after: !!after },
    remarks: [
      ...(isEdited && !remarks.some(isBlocker)
        ? [remark('note', aboutPool(nameOf(pool)), 'WindowChanged', `The proposal changes the window. ${news}`)]
        : []),
      ...(view.state && change && (!today || !isGuarded(today.pool)) && isEdited ? [applyWindowFirst(pool)] : []),
      ...remarks,
    ],
  };
}

function applyWindowFirst(pool: Pool): Remark {
  const message = `A new window is in force only once Poolwarden has seen it. Apply the window before the rest of the proposal, and wait until \`poolwarden pools ${shellWord(nameOf(pool))}\` no longer warns about it.`;
  return remark('warning', aboutPool(nameOf(pool)), 'WindowNotEnforced', message);
}
