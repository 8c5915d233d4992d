import { distinct } from '../data.ts';
import type { PoolwardenError } from '../errors.ts';
import { mcoAnnotation, type Node } from '../openshift/core.ts';
import type { MachineConfig } from '../openshift/machine-configs.ts';
import { nameOf } from '../openshift/meta.ts';
import { inRelease } from '../openshift/release-table.ts';
import { clip } from '../text.ts';
import { changedImageFields, imageHash } from './differences.ts';
import { maySkipUpdate } from './node-state.ts';
import { type ImageState, imagesOf, type Journey, type Pending } from './pending.ts';
import { REBOOT, type Responses, responsesFor } from './policies.ts';
import { costOfUpdate, type Effect, joined, nothingApplied, type UpdateCost, withoutDrain } from './update-cost.ts';

/** The value of the `rollout` annotation. Public: fields may be added, never changed or removed. */
export interface Forecast {
  from: string;
  to: string;
  imageHash: string;
  rebuild: boolean;
  drain: boolean | null;
  reboot: boolean | null;
  actions: string[];
  causes: string[];
  ready: boolean;
  waitingFor: string | null;
  unreconcilable?: true;
}

/** The name shown for a proposed config. The real name contains a salted hash, which Poolwarden cannot compute. */
export const PROPOSED = '(proposed)';

const MOST_ENTRIES = 20;
const MOST_BYTES_EACH = 160;

/** A forecast, with the extra facts that are needed to describe it in words. */
export interface ExplainedForecast {
  forecast: Forecast;
  /** Every difference, with what it makes a node do. Unlike `causes`, it is not cut short. */
  effects: Effect[];
  /** The causes of the most disruptive action. */
  because: string[];
  /** The files that a node cannot write. `forecast` is what the node decides to do, before it fails on these. */
  readOnlyPaths: string[];
  /** The nodes that reboot twice: first into a config that is no longer the pool's target, and then into the target. */
  rebootingTwice: Node[];
  /** What the files lack. With it, the forecast never says that nothing reboots. */
  gap?: PoolwardenError;
}

export function forecastOf(pending: Pending, image: ImageState | undefined): ExplainedForecast {
  const { from, to, journeys, policies } = pending;
  // If the release is unknown, assume the more disruptive behaviour, in which every change rebuilds the image.
  const alwaysRebuilds = !!image && !inRelease(to, 'reusesImages');
  const rebuild =
    !!image && (alwaysRebuilds || changedImageFields(from, to).length > 0 || isImageOnItsWay(pending, image));
  const changesImage = nodesChangeImage(pending, image, rebuild);
  const responses = responsesFor(policies, to);
  const updatesByJourney = journeys.map((journey) => updatesOn(journey, to, responses, changesImage || alwaysRebuilds));
  const updates = updatesByJourney.flat();

  // On a layered pool the base image matters only through the image built from it.
  const fieldsOf = ({ fields }: UpdateCost): string[] =>
    fields.filter((field) => field !== 'osImageURL' || !image || changesImage || alwaysRebuilds);
  const fields = updates.flatMap(fieldsOf);
  const rebooting = fields.length === 0 && changesImage && (!alwaysRebuilds || from === to) ? ['image'] : fields;
  const effects: Effect[] = [
    ...rebooting.map((cause) => ({ cause, actions: [REBOOT] })),
    ...updates
      .flatMap((update) => update.effects)
      .map((effect) => (alwaysRebuilds ? { ...effect, actions: [REBOOT] } : effect)),
    ...(pending.estimated ?? []),
  ];
  const refused = updates.flatMap((update) => update.unreconcilable);
  const unreconcilable = distinct([...refused, ...updates.flatMap((update) => update.failsAfterDrain)]);
  const gap = updates.find((update) => update.gap)?.gap ?? pending.gap;
  const decided = joined(effects, alwaysRebuilds, !gap);
  // A node that fails only while it writes has set out to drain and reboot as usual.
  const setOut = refused.length === 0 && { drain: decided.drain, reboot: decided.reboot };
  const cost = unreconcilable.length > 0 ? { ...nothingApplied(unreconcilable), ...setOut } : decided;
  const { because, drain, reboot, actions } = isSingleNode(pending) ? withoutDrain(cost) : cost;
  const reboots = (update: UpdateCost): boolean =>
    alwaysRebuilds || fieldsOf(update).length > 0 || update.effects.some((effect) => effect.actions?.includes(REBOOT));
  return {
    forecast: {
      from: nameOf(from),
      to: nameOf(to),
      imageHash: imageHash(to),
      rebuild,
      drain,
      reboot,
      actions: bounded(actions),
      causes: bounded(unreconcilable.length > 0 ? because : [...because, ...effects.map(({ cause }) => cause)]),
      ready: !image?.waitingFor,
      waitingFor: image?.waitingFor ?? null,
      ...(unreconcilable.length > 0 && { unreconcilable: true }),
    },
    effects,
    because: distinct(because),
    readOnlyPaths: distinct(updates.flatMap((update) => update.readOnlyPaths)),
    rebootingTwice: journeys.flatMap(({ nodes }, index) =>
      updatesByJourney[index]?.filter(reboots).length === 2 ? nodes.filter((node) => !maySkipUpdate(node)) : [],
    ),
    gap,
  };
}

function updatesOn(
  { start, stop }: Journey,
  to: MachineConfig,
  responses: Responses,
  rebootsAnyway: boolean,
): UpdateCost[] {
  const first = stop && costOfUpdate(start, stop, responses, rebootsAnyway);
  // If the node refuses the first update, it goes to the target from where it is.
  if (!stop || !first || first.unreconcilable.length > 0) return [costOfUpdate(start, to, responses, rebootsAnyway)];
  return [first, costOfUpdate(stop, to, responses, rebootsAnyway)];
}

/** The only node of a cluster is never drained, because its pods have nowhere to go. */
function isSingleNode({ nodes }: Pending): boolean {
  return nodes.length > 0 && nodes.every((node) => mcoAnnotation(node, 'controlPlaneTopology') === 'SingleReplica');
}

/** A pool's first image, or the image for an edited Containerfile, is built even though the configs do not differ. */
function isImageOnItsWay({ from, to }: Pending, image: ImageState): boolean {
  return !!image.waitingFor && (from === to || !image.osConfig.pullspec);
}

function nodesChangeImage({ nodes }: Pending, image: ImageState | undefined, rebuild: boolean): boolean {
  const running = nodes.filter((node) => mcoAnnotation(node, 'currentConfig')).flatMap(imagesOf);
  if (!image) return running.some(Boolean);
  const built = image.build?.state === 'Succeeded' ? image.build.image : '';
  if (!built && (rebuild || image.isBeingBuilt)) return true;
  return running.length === 0 ? rebuild : running.some((current) => current !== (built || image.osConfig.pullspec));
}

function bounded(entries: string[]): string[] {
  const all = distinct(entries);
  const shown = all.slice(0, MOST_ENTRIES).map((entry) => clip(entry, MOST_BYTES_EACH));
  return all.length > MOST_ENTRIES ? [...shown, `and ${all.length - MOST_ENTRIES} more`] : shown;
}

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
