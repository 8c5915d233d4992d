import type { Forecast } from './forecast.ts';

/** From the worst to the best. An unknown cost may be a reboot, so it is worse than any known cost without one. */
export const COSTS = ['fails', 'reboot', 'unknown', 'drain', 'no reboot'] as const;
export type Cost = (typeof COSTS)[number];

/** A forecast in one word. */
export function costOf(forecast: Forecast): Cost {
  if (forecast.unreconcilable) return 'fails';
  if (forecast.reboot === null) return 'unknown';
  if (forecast.reboot) return 'reboot';
  return forecast.drain ? 'drain' : 'no reboot';
}

export function worstOf(costs: Cost[]): Cost | undefined {
  return COSTS.find((cost) => costs.includes(cost));
}
