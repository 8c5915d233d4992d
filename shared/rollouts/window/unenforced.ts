import { PASSING_TARGET, STARTS_UNTIL } from '../../annotations.ts';
import { type KubeObject, nameOf } from '../../openshift/meta.ts';
import { shellWord } from '../../text.ts';
import { aboutPool, type Remark, remark } from '../remark.ts';
import type { Rollout } from '../rollout.ts';
import { passageOf } from './passage.ts';
import { isGuardOpen, windowStateOf } from './state.ts';

/** The guard knows only what the rule has told it. This warns where that is not what the window says now. */
export function unenforced(rollout: Rollout, target: KubeObject | undefined, now: Date): Remark[] {
  const { pool } = rollout;
  const name = nameOf(pool);
  const state = windowStateOf(pool, target, now);
  const passage = passageOf(state, rollout);
  const { annotations } = pool.metadata;
  const warning = (brief: string, problem: string): Remark[] => {
    const cure = `If this lasts, check \`poolwarden status\`, and run: poolwarden run window ${shellWord(name)}`;
    return [{ ...remark('warning', aboutPool(name), 'WindowNotEnforced', `${problem} ${cure}`), brief }];
  };
  const stopsInTime =
    Date.parse(annotations[STARTS_UNTIL] ?? '') <= Math.max(Date.parse(state.startsUntil), now.getTime());
  if (
    !stopsInTime ||
    (state.holdsAll && passage === 'waits' && annotations[PASSING_TARGET] === pool.spec.configuration.name)
  )
    return warning(
      'its window is not enforced',
      `Poolwarden has not acted on the present window of pool ${name}, so nodes can still start outside it.`,
    );
  if (passage !== 'rolls' || isGuardOpen(pool, now)) return [];
  return warning(
    'its window is not opened yet',
    `The window of pool ${name} is due, but no node can start until Poolwarden has opened it. That takes up to ten minutes.`,
  );
}
