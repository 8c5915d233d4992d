import { MINUTE_MS } from '../../shared/clock.ts';
import { counted } from '../../shared/text.ts';

/** Such as "1 hour 5 minutes". It rounds up to a minute. */
export function duration(exactMinutes: number): string {
  const minutes = Math.ceil(exactMinutes);
  const hours = Math.floor(minutes / 60);
  const rest = minutes % 60;
  return [hours && counted(hours, 'hour'), rest && counted(rest, 'minute')].filter(Boolean).join(' ');
}

/** How long ago, such as "45 min" or "3 days". It rounds down. */
export function age(since: string, now = Date.now()): string {
  const minutes = Math.max(Math.floor((now - Date.parse(since)) / MINUTE_MS), 0);
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} hours` : `${Math.floor(minutes / (24 * 60))} days`;
}
