import type { ExplainedForecast } from '../forecast.ts';
import type { Pending } from '../pending.ts';
import { changedParts } from './setters.ts';
import { type Attribution, attribute, type SourceConfigs } from './sources.ts';
import { type Values, valuesOf } from './values.ts';

/** One difference that nodes have yet to take. Public, as an entry of `changes`. */
export interface Change extends Attribution, Partial<Values> {
  cause: string;
  /** Empty where they are not known. */
  actions: string[];
}

/** The changes of a rollout, with those that decide its cost first. */
export function changesOf(
  pending: Pending,
  { effects, because, forecast }: ExplainedForecast,
  configs: SourceConfigs,
): Change[] {
  const { from, to, journeys } = pending;
  const refused = forecast.unreconcilable ? because.map((cause) => ({ cause, actions: forecast.actions })) : [];
  const actionsByCause = new Map([...effects, ...refused].map(({ cause, actions }) => [cause, actions ?? []]));
  const starts = journeys.flatMap(({ start, stop }) => (stop ? [start, stop] : [start]));
  const changes = [...actionsByCause].map(([cause, actions]): Change => {
    if (cause === 'image') return { cause, actions, sources: [], note: 'The nodes move to another layered image.' };
    // A node may start from another config than the pool does: it came from another pool, or it runs a config that is
    // no longer the target.
    const start = [from, ...starts].find((config) => changedParts(cause, config, to).length > 0) ?? starts[0] ?? from;
    const known = start.metadata.name === from.metadata.name ? configs : { ...configs, namesBefore: [] };
    return { cause, actions, ...attribute(cause, start, to, known), ...valuesOf(cause, start, to) };
  });
  return changes.toSorted((a, b) => Number(because.includes(b.cause)) - Number(because.includes(a.cause)));
}
