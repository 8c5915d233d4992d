import type { Change } from '../../shared/rollouts/changes/changes.ts';
import type { Forecast } from '../../shared/rollouts/forecast.ts';
import type { Obstacle } from '../../shared/rollouts/obstacles/obstacle.ts';
import type { Releases } from '../../shared/rollouts/releases.ts';

export type State = 'stalled' | 'paused' | 'updating' | 'updated' | 'unknown';

/** What one pool will do. Public, as an entry of `pools` in `-o json`: fields may be added, never changed or removed. */
export interface Outlook {
  name: string;
  /** Null for files. */
  context: string | null;
  paused: boolean;
  state: State;
  nodes: { total: number; left: number; atOnce: number };
  batches: string[][];
  /** Null without `--minutes-per-node`, and if the rollout cannot finish until someone acts. */
  minutes: number | null;
  release: Releases;
  /** Null only if nothing would roll out. */
  forecast: Forecast | null;
  changes: Change[];
  blockers: Obstacle[];
  warnings: Obstacle[];
}

export type FailOn = 'reboot' | 'drain';

/**
 * Whether a forecast meets `--fail-on`. An unknown cost always does. A reboot also meets `drain`, because it stops the
 * pods even on a single-node cluster, which is never drained.
 */
export function meets(failOn: FailOn | undefined, forecast: Forecast | null): boolean {
  if (!failOn || !forecast) return false;
  return forecast.reboot !== false || (failOn === 'drain' && forecast.drain !== false);
}

/** The forecast for a change that is coming, but whose configs cannot be compared. */
export function unknownCost(from: string, to: string): Forecast {
  const unknown = { drain: null, reboot: null, actions: [], causes: [] };
  return { from, to, imageHash: '', rebuild: false, ...unknown, ready: false, waitingFor: null };
}

/** Whether a change is on its way to being rendered, so that its cost is not in the forecast yet. */
export function awaitsRender({ warnings }: Pick<Outlook, 'warnings'>): boolean {
  return warnings.some(({ reason }) => ['NotYetRendered', 'ConfigUnobserved'].includes(reason));
}
