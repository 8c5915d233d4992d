import { AFTER, CANARY, FREEZE, WINDOW } from '../../annotations.ts';
import type { CanaryStage } from '../../gates/canary/gate.ts';
import { canaryStageOf } from '../../gates/canary/gate.ts';
import type { Decision, GateSummary } from '../../gates/decision.ts';
import { gateSummaryOf } from '../../gates/decision.ts';
import type { Stop } from '../../gates/stop.ts';
import { stopOf } from '../../gates/stop.ts';
import type { WindowTimes } from '../../gates/window/gate.ts';
import { briefOfStart } from '../../gates/words.ts';
import type { Change } from '../../rollouts/changes/changes.ts';
import type { Forecast } from '../../rollouts/forecast.ts';
import type { Releases } from '../../rollouts/health.ts';
import type { PoolHistory } from '../../rollouts/history/format.ts';
import type { NodePhase } from '../../rollouts/node-state.ts';
import type { PausedBy } from '../../rollouts/obstacles/find.ts';
import { mentions, type Remark } from '../../rollouts/remark.ts';

export type State = 'stalled' | 'paused' | 'updating' | 'updated' | 'unknown';

/** What one pool will do. Public, as an entry of `pools` in `-o json`: fields may be added, never changed or removed. */
export interface Outlook {
  name: string;
  /** Null for files. */
  context: string | null;
  paused: boolean;
  state: State;
  /** Of the nodes that are `left`, those that have not started are `waiting`. */
  nodes: { total: number; left: number; waiting: number; atOnce: number };
  batches: string[][];
  underWay: NodePhase[];
  /** For files in which nodes are under way: about when they were saved, if they show it. */
  savedAt: string | null;
  pausedBy: PausedBy | null;
  /** Null without a `pace`. */
  minutes: number | null;
  /**
   * How long one node takes. `samples` counts the updates in the history that it is the median of, and is null for
   * `--minutes-per-node`. Null without either, and if the rollout cannot finish until someone acts.
   */
  pace: { minutesPerNode: number; samples: number | null } | null;
  /** How many openings of the maintenance window the rollout takes at that pace. */
  windowsNeeded: number | null;
  release: Releases;
  /** Null only if nothing would roll out. */
  forecast: Forecast | null;
  changes: Change[];
  /** Null if the pool has no maintenance window, or none that works. */
  window: WindowTimes | null;
  stopped: Stop | null;
  /** Null if the pool has no canary, none that works, or nothing pending. */
  canary: CanaryStage | null;
  gate: GateSummary;
  /** When the next node starts, in a few words for a table. Null if no node waits, and the pool is not stopped. */
  when: string | null;
  /** The pool's annotations of these names, as they are written, and the time zone of its window. */
  settings: Record<'window' | 'freeze' | 'canary' | 'after' | 'zone', string | null>;
  /** The blockers come first. `-o json` prints them as `blockers`, and the rest as `warnings`. */
  remarks: Remark[];
}

export interface OutlookOptions {
  context: string | null;
  minutesPerNode?: number;
  /** Gives the pool's past rollouts, from which the minutes of a node are taken if `minutesPerNode` is not set. */
  historyOf?(pool: string): Promise<PoolHistory | undefined>;
  /** The time as of which the gates are judged. Default: now. */
  at?: Date;
}

export function gateFieldsOf(
  decision: Decision,
): Pick<Outlook, 'window' | 'stopped' | 'canary' | 'gate' | 'when' | 'settings'> {
  const { window, facts, turn } = decision;
  const written = (name: string): string | null => facts.pool.metadata.annotations[name] ?? null;
  return {
    window: window?.times ?? null,
    stopped: stopOf(facts.pool) ?? null,
    canary: canaryStageOf(facts, turn),
    gate: gateSummaryOf(decision),
    when: briefOfStart(decision),
    settings: {
      window: written(WINDOW),
      freeze: written(FREEZE),
      canary: written(CANARY),
      after: written(AFTER),
      zone: window?.zone ?? null,
    },
  };
}

/** The forecast for a change that is coming, but whose configs cannot be compared. */
export function unknownCost(from: string, to: string): Forecast {
  const unknown = { drain: null, reboot: null, actions: [], causes: [] };
  return { from, to, imageHash: '', rebuild: false, ...unknown, ready: false, waitingFor: null };
}

/** Whether a change is on its way to being rendered, so that its cost is not in the forecast yet. */
export function awaitsRender({ remarks }: Pick<Outlook, 'remarks'>): boolean {
  const passing = remarks.filter(({ wait }) => wait);
  return mentions(remarks, 'NotYetRendered', 'ConfigUnobserved') || mentions(passing, 'RenderDegraded', 'ConfigFailed');
}

/** Whether the pool will change without anyone's help. A pause made by Poolwarden ends when the image is ready, but a
 * window may be days away. */
export function isUnderWay({ state, remarks }: Outlook): boolean {
  if (mentions(remarks, 'Stopped', 'AwaitingPool')) return mentions(remarks, 'StillUpdating');
  if (mentions(remarks, 'AwaitingWindow')) return mentions(remarks, 'StillUpdating', 'WindowNotEnforced');
  return state === 'updating' || mentions(remarks, 'PoolHeld', 'StillUpdating', 'AwaitingCanary', 'AwaitingHealth');
}

export function isStalledOrUnknown({ state }: Outlook): boolean {
  return state === 'stalled' || state === 'unknown';
}
