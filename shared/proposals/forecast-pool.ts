import { PoolwardenError } from '../errors.ts';
import { MCO, mcoAnnotation, type Node } from '../openshift/core.ts';
import { type OsConfig, OsConfigs, osConfigFor } from '../openshift/layering.ts';
import type { MachineConfig } from '../openshift/machine-configs.ts';
import { nameOf } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import { costOf, forecastOf, PROPOSED } from '../rollouts/forecast.ts';
import type { Rollout } from '../rollouts/health.ts';
import { type ImageState, imageState, type Journey, type Pending, stopOnTheWay } from '../rollouts/pending.ts';
import { REBOOT, responsesFor } from '../rollouts/policies.ts';
import type { Effect } from '../rollouts/update-cost.ts';
import type { Estimate } from './consequences.ts';
import { type Draft, presentConfig } from './draft.ts';
import type { Member } from './membership.ts';
import type { RenderedPool } from './render-pool.ts';

export interface Prospect extends Pick<RenderedPool, 'target' | 'result'> {
  pool: Pool;
  members: Member[];
  estimates: Estimate[];
  /** A message that says why the cost may be higher than `result` and `estimates` show. */
  doubt: string | undefined;
}

/** The cost of the proposal alone: as if every node had reached its present target. Undefined if nothing rolls out. */
export function forecastPool(prospect: Prospect, draft: Draft): Rollout['change'] {
  const { pool, target, result, members, estimates } = prospect;
  const name = nameOf(pool);
  const isRendered = !!result || draft.images.has(name);
  const reachesAll = isRendered || estimates.length > 0 || !!prospect.doubt;
  const moving = reachesAll ? members : members.filter(({ from }) => from?.metadata.name !== name);
  if (!reachesAll && moving.length === 0) return undefined;

  const to = result ?? { ...target, metadata: { ...target.metadata, name: reachesAll ? PROPOSED : nameOf(target) } };
  const { journeys, unseen } = journeysOf(moving, prospect, draft);
  // Any real change may reboot a layered pool. Other estimates are not yet real changes, so they must not count.
  const changesFile = estimates.some(({ cost }) => cost === 'file');
  const isGuess = !isRendered && !changesFile && members.every(({ from }) => from?.metadata.name === name);
  const isLayeringUnknown = !draft.present.osConfigs && members.some(({ node }) => mcoAnnotation(node, 'currentImage'));
  const doubt = prospect.doubt ?? unseen ?? (isLayeringUnknown ? LACKS_OS_CONFIGS : undefined);
  const pending: Pending = {
    from: target,
    to,
    journeys,
    nodes: moving.map(({ node, from }) =>
      from?.metadata.name === name ? withImage(node, (!isGuess && osConfigOf(pool, draft)?.pullspec) || '') : node,
    ),
    nodesLeft: moving.length + (reachesAll ? unseenCount(pool, draft) : 0),
    policies: draft.policies,
    gap: doubt === undefined ? undefined : new PoolwardenError('NotExact', doubt),
    mayBeLayered: !draft.present.osConfigs && members.length === 0 && pool.status.machineCount > 0,
    estimated: [
      ...estimates.map((estimate) => effectOf(estimate, to, draft)),
      ...(draft.images.get(name) === 'dropped' ? [{ cause: 'image', actions: [REBOOT] }] : []),
    ],
  };
  return { pending, ...forecastOf(pending, isGuess ? undefined : imageAfter(pool, reachesAll, draft)) };
}

const LACKS_OS_CONFIGS =
  'The nodes run a layered OS image, but no MachineOSConfig could be read, so the cost is not certain. ' +
  'If you use a dump, add the output of: oc get machineosconfigs -o yaml';

/** The nodes that a pool counts and that the files lack. */
export function unseenCount(pool: Pool, { present }: Draft): number {
  const seen = present.pools.find((each) => nameOf(each.pool) === nameOf(pool))?.nodes.length ?? 0;
  return pool.mayBeStripped ? Math.max(pool.status.machineCount - seen, 0) : 0;
}

function journeysOf(
  moving: Member[],
  { pool, target }: Prospect,
  draft: Draft,
): { journeys: Journey[]; unseen?: string } {
  // A node that leaves its pool never gets what is pending there, so it starts from what it runs.
  const startOf = ({ node, from }: Member): string =>
    from?.metadata.name === nameOf(pool) ? nameOf(target) : mcoAnnotation(node, 'currentConfig');
  const journeys: Journey[] = [];
  let unseen: string | undefined;
  for (const name of new Set(moving.map(startOf))) {
    const found = draft.presentConfigs.get(name);
    const start = (name !== nameOf(target) && presentConfig(name, draft)) || target;
    if (!found) unseen = describeUnseenStart(pool);
    journeys.push({ start, nodes: moving.filter((member) => startOf(member) === name).map(({ node }) => node) });
  }
  return { journeys: journeys.length > 0 ? journeys : [{ start: target, nodes: [] }], unseen };
}

function effectOf({ cause, cost }: Estimate, to: MachineConfig, { policies }: Draft): Effect {
  const { toFile, toUnit } = responsesFor(policies, to);
  if (cost === 'file') return { cause, actions: toFile(cause) };
  const reboots =
    cost === 'reboot' || (cost === 'by-policy' && (cause.startsWith('/') ? toFile : toUnit)(cause)?.includes(REBOOT));
  return { cause, actions: reboots ? [REBOOT] : undefined };
}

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

/**
 * The nodes that pay the cost of `change`. They are fewer than all if the proposal takes back something that only some
 * have. Undefined where that is not certain.
 */
export function nodesPaying(change: Change, draft: Draft): Node[] | undefined {
  const fromNodes = forecastFromNodes(change, draft);
  const cost = costOf(change.forecast);
  if (!fromNodes || costOf(fromNodes.forecast) !== cost || ['unknown', 'fails'].includes(cost)) return undefined;
  return fromNodes.pending.journeys.flatMap((journey) => {
    const { forecast, effects } = forecastOf({ ...fromNodes.pending, journeys: [journey] }, undefined);
    return effects.length > 0 && costOf(forecast) === cost ? journey.nodes : [];
  });
}

function namesOnTheWay(node: Node): [start: string, stop: string] {
  return [mcoAnnotation(node, 'currentConfig'), stopOnTheWay(node, PROPOSED)];
}

function journeyThrough([startName, stopName]: [string, string], draft: Draft): Journey | undefined {
  const start = presentConfig(startName, draft);
  const stop = presentConfig(stopName, draft);
  return start && (stop || !stopName) ? { start, stop, nodes: [] } : undefined;
}

export function osConfigOf(pool: Pool, { present }: Draft): OsConfig | undefined {
  return osConfigFor(nameOf(pool), present.osConfigs ?? []);
}

/**
 * The state of the pool's layered image just after the proposal is applied. Undefined if the pool would not be layered.
 */
function imageAfter(pool: Pool, needsBuild: boolean, draft: Draft): ImageState | undefined {
  const edit = draft.images.get(nameOf(pool));
  // An edited MachineOSConfig always starts a build, so it is modelled as one that has no image yet.
  const osConfig = edit === 'built' ? OsConfigs.schema.parse({ metadata: pool.metadata }) : osConfigOf(pool, draft);
  const image = osConfig && edit !== 'dropped' ? imageState(osConfig, [], PROPOSED) : undefined;
  return image && !needsBuild ? { ...image, waitingFor: undefined } : image;
}

/** The node as it is once it runs this image. */
function withImage(node: Node, image: string): Node {
  const annotations = { ...node.metadata.annotations, [`${MCO}/currentImage`]: image, [`${MCO}/desiredImage`]: image };
  return { ...node, metadata: { ...node.metadata, annotations } };
}

function describeUnseenStart(pool: Pool): string {
  return (
    `Poolwarden did not find the rendered MachineConfig that some nodes of pool ${nameOf(pool)} would update from, ` +
    'so the cost for those nodes is not certain.'
  );
}
