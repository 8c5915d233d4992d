import { ifKnown } from '../errors.ts';
import { openShiftReleaseOf } from '../openshift/release-table.ts';
import type { Health } from './health.ts';

/** The OpenShift release that a pool's nodes run, and that of its target. Null where it is not known. */
export interface Releases {
  from: string | null;
  to: string | null;
}

/** Where the nodes run several releases, `from` is the oldest. */
export function releasesOf({ rollout, target, isChangePending }: Health): Releases {
  const to = (target && openShiftReleaseOf(target)) || null;
  if (!isChangePending) return { from: to, to };
  const journeys = ifKnown(rollout)?.change?.pending.journeys ?? [];
  const running = journeys.map(({ start }) => openShiftReleaseOf(start));
  return { from: running.sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))[0] || null, to };
}
