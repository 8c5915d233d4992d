import { OPEN_UNTIL, STOPPED } from '../../annotations.ts';
import { stampOf } from '../../clock.ts';
import type { Pool } from '../../openshift/pools.ts';
import { quoted } from '../../text.ts';
import type { Act, PoolHistory } from './format.ts';

const MOST_ACTS = 30;

export function reasonOfAct(text: string): string {
  return quoted(text, 700);
}

/** Adds what a command did. If the function saw the change first and recorded it without a name, that entry is replaced. */
export function withAct(history: PoolHistory, act: Act): PoolHistory {
  const acts = history.acts ?? [];
  const last = lastOfItsSort(acts, act.action);
  const isSame = last?.by === null && last.action === act.action && last.until === act.until;
  return { ...history, acts: [act, ...acts.filter((each) => !isSame || each !== last)].slice(0, MOST_ACTS) };
}

/** Adds what the pool's annotations show and the history lacks, as after `oc annotate`. */
export function withSeenActs(history: PoolHistory, { metadata: { annotations } }: Pool, now: Date): PoolHistory {
  const acts = history.acts ?? [];
  const seen = { at: stampOf(now.getTime()), by: null, reason: null };
  const news: Act[] = [];
  const stop = annotations[STOPPED];
  const wasStopped = lastOfItsSort(acts, 'stopped')?.action === 'stopped';
  if (stop !== undefined && !wasStopped) news.push({ ...seen, action: 'stopped', reason: reasonOfAct(stop) });
  if (stop === undefined && wasStopped) news.push({ ...seen, action: 'resumed' });
  const end = Date.parse(annotations[OPEN_UNTIL] ?? '');
  if (end > now.getTime() && lastOfItsSort(acts, 'opened')?.until !== stampOf(end))
    news.push({ ...seen, action: 'opened', until: stampOf(end) });
  return news.length > 0 ? { ...history, acts: [...news, ...acts].slice(0, MOST_ACTS) } : history;
}

/** Stops and resumptions are one sort, as each undoes the other. Openings are the other sort. */
function lastOfItsSort(acts: Act[], action: Act['action']): Act | undefined {
  return acts.find((each) => (each.action === 'opened') === (action === 'opened'));
}
