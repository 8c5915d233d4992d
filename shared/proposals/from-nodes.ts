import { mcoAnnotation, type Node } from '../openshift/core.ts';
import { forecastOf, PROPOSED } from '../rollouts/forecast.ts';
import type { Rollout } from '../rollouts/health.ts';
import { type Journey, stopOnTheWay } from '../rollouts/pending.ts';
import { type Draft, presentConfig } from './draft.ts';

type Change = NonNullable<Rollout['change']>;

/**
 * The cost of a proposal from the configs that the nodes really run. It is lower than `change` if the proposal takes
 * back something that no node has yet. Undefined unless every node was seen, and the result is certain.
 */
export function forecastFromNodes({ pending }: Change, draft: Draft): Change | undefined {
  const { nodes, nodesLeft, gap, estimated } = pending;
  const isLayered = nodes.some((node) => mcoAnnotation(node, 'currentImage'));
  if (gap || estimated?.length || isLayered || nodes.length === 0 || nodes.length < nodesLeft) return undefined;

  const journeys = new Map<string, Journey>();
  for (const node of nodes) {
    const names = namesOnTheWay(node);
    const journey = journeys.get(names.join()) ?? journeyThrough(names, draft);
    if (!journey) return undefined;
    journey.nodes.push(node);
    journeys.set(names.join(), journey);
  }
  const fromNodes = { ...pending, journeys: [...journeys.values()] };
  return { pending: fromNodes, ...forecastOf(fromNodes, undefined) };
}

function namesOnTheWay(node: Node): [start: string, stop: string] {
  return [mcoAnnotation(node, 'currentConfig'), stopOnTheWay(node, PROPOSED)];
}

function journeyThrough([startName, stopName]: [string, string], draft: Draft): Journey | undefined {
  const start = presentConfig(startName, draft);
  const stop = presentConfig(stopName, draft);
  return start && (stop || !stopName) ? { start, stop, nodes: [] } : undefined;
}
