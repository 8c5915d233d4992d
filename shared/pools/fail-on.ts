import type { Forecast } from '../rollouts/forecast.ts';
import { awaitsRender, type Outlook } from './outlook/outlook.ts';

export type FailOn = 'reboot' | 'drain';

/** A change that is not yet rendered has an unknown cost, whatever the rendered one costs. */
export function poolMeets(failOn: FailOn, pool: Outlook): boolean {
  return awaitsRender(pool) || (!!pool.forecast && forecastMeets(failOn, pool.forecast));
}

/**
 * An unknown cost always meets `--fail-on`. A reboot also meets `drain`, because it stops the pods even on a single-node
 * cluster, which is never drained.
 */
export function forecastMeets(failOn: FailOn, forecast: Forecast): boolean {
  return forecast.reboot !== false || (failOn === 'drain' && forecast.drain !== false);
}
