import type { Forecast } from '../rollouts/forecast.ts';
import { mentions } from '../rollouts/remark.ts';
import { awaitsRender, type Outlook } from './outlook/outlook.ts';
import { forecastsOf } from './proposal/pool-impact.ts';
import type { WhatIfReport } from './proposal/report.ts';

export type FailOn = 'reboot' | 'drain';

/** A change that is not yet rendered has an unknown cost, whatever the rendered one costs. */
export function poolMeets(failOn: FailOn, pool: Outlook): boolean {
  return awaitsRender(pool) || (!!pool.forecast && forecastMeets(failOn, pool.forecast));
}

/** The cost of a skipped file or object is unknown. */
export function proposalMeets(failOn: FailOn, { pools, remarks }: WhatIfReport): boolean {
  return (
    mentions(remarks, 'InputSkipped', 'UnknownCost') ||
    pools.flatMap(forecastsOf).some((each) => forecastMeets(failOn, each))
  );
}

/**
 * An unknown cost always meets `--fail-on`. A reboot also meets `drain`, because it stops the pods even on a single-node
 * cluster, which is never drained.
 */
function forecastMeets(failOn: FailOn, forecast: Forecast): boolean {
  return forecast.reboot !== false || (failOn === 'drain' && forecast.drain !== false);
}
