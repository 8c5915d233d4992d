import { DRAIN, NONE, REBOOT } from './policies.ts';
import type { Effect } from './update-cost.ts';

/** What nodes do about all their differences together. `drain` and `reboot` are null where that is not known. */
interface JoinedEffects {
  drain: boolean | null;
  reboot: boolean | null;
  actions: string[];
  /** The causes of the most disruptive action. */
  because: string[];
}

export function nothingApplied(because: string[]): JoinedEffects {
  return { drain: false, reboot: false, actions: ['Unreconcilable'], because };
}

/** One effect that reboots is enough to know the cost. To know that none does, every difference must have been seen. */
export function joined(effects: Effect[], alwaysReboots: boolean, areAllSeen: boolean): JoinedEffects {
  const causing = (action: string): string[] =>
    effects.filter(({ actions }) => actions?.includes(action)).map(({ cause }) => cause);
  if (alwaysReboots || causing(REBOOT).length > 0)
    return { drain: true, reboot: true, actions: [REBOOT], because: causing(REBOOT) };
  const every = effects.map(({ cause }) => cause);
  if (!areAllSeen || effects.some(({ actions }) => !actions))
    return { drain: null, reboot: null, actions: [], because: every };

  const actions = effects.flatMap((effect) => effect.actions ?? []).filter((action) => action !== NONE);
  const drain = actions.includes(DRAIN);
  return {
    drain,
    reboot: false,
    actions: actions.length > 0 ? actions : [NONE],
    because: drain ? causing(DRAIN) : every,
  };
}

export function withoutDrain(cost: JoinedEffects): JoinedEffects {
  const actions = cost.actions.filter((action) => action !== DRAIN);
  return {
    ...cost,
    drain: false,
    actions: actions.length < cost.actions.length && actions.length === 0 ? [NONE] : actions,
  };
}
