import { HOLD_OPT_IN } from '../annotations.ts';
import { mcoAnnotation, type Node } from '../openshift/core.ts';
import { type KubeObject, nameOf } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import { inRelease, openShiftReleaseOf } from '../openshift/release-table.ts';
import { costOf } from '../rollouts/cost.ts';
import { changedImageFields } from '../rollouts/image-fields.ts';
import type { Rollout } from '../rollouts/rollout.ts';
import { isSwitchedOn } from '../switches.ts';
import { markerOf, whyNeverPaused } from './ownership.ts';

export type Change = NonNullable<Rollout['change']>;

/** All that the gates need to know about one pool, apart from the time. */
export interface Facts {
  pool: Pool;
  /** What the nodes that have not started have before them. An unknown cost counts as `disruptive`. */
  work: 'none' | 'harmless' | 'disruptive';
  /** The change itself, if it was read and can be forecast. Only the words use it. */
  change: Change | undefined;
  image: ImageFacts;
  /** The OpenShift release of the pool's target. Null if the target does not exist, and undefined if it was not read. */
  release: string | null | undefined;
  /** Whether the target has moved to another minor release since Poolwarden paused the pool. */
  isNewMinorRelease: boolean;
  /** Undefined if it could not be read. The guard is then presumed to be there. */
  hasGuard: boolean | undefined;
}

export interface ImageFacts {
  /**
   * With `building`, the nodes need a new image that is not ready. With `reused`, they wait only until the operator
   * names the old image again. With `unknown`, a build or a config that would tell is missing.
   */
  state: 'none' | 'ready' | 'reused' | 'building' | 'unknown';
  /** Whether the pool asks to be paused until its image is ready, and can be. */
  asksForPause: boolean;
  /** Whether some node lacks the target. It does until it has finished. */
  isPending: boolean;
}

export const NO_IMAGE: ImageFacts = { state: 'none', asksForPause: false, isPending: false };

/** `target` is the pool's target config: null if it does not exist, and undefined if it was not read. */
export function factsOf(rollout: Rollout, target: KubeObject | null | undefined, hasGuard: boolean | undefined): Facts {
  const { pool, change } = rollout;
  const release = target && openShiftReleaseOf(target);
  return {
    pool,
    work: workOf(rollout),
    change,
    image: imageFactsOf(rollout),
    release,
    isNewMinorRelease: typeof release === 'string' && isNewMinorRelease(pool, release),
    hasGuard,
  };
}

function workOf({ pool, change, missingConfig, gap }: Rollout): Facts['work'] {
  if (!missingConfig && !gap && (!change || hasEveryNodeStarted(change))) return 'none';
  return change && isHarmless(pool, change) ? 'harmless' : 'disruptive';
}

/** Whether it is certain that no node would drain or reboot, from what it runs. */
export function isHarmless(pool: Pool, { forecast, pending, readOnlyPaths, gap }: Change): boolean {
  // The guard lets no node through that comes from another pool, or that gets a new image.
  const isOfOtherPool = (name: string): boolean =>
    (/^rendered-(.+)-[0-9a-f]{32}$/.exec(name)?.[1] ?? nameOf(pool)) !== nameOf(pool);
  const hasNewcomer = pending.journeys.some(({ start, stop }) => isOfOtherPool(nameOf(stop ?? start)));
  return costOf(forecast) === 'no reboot' && !forecast.rebuild && readOnlyPaths.length === 0 && !gap && !hasNewcomer;
}

/** How many nodes have not been sent to the target yet. A node that has been sent finishes, whatever the gates say. */
export function nodesToStart({ pending: { journeys, to, nodesLeft } }: Change): number {
  const isSent = (node: Node): boolean =>
    mcoAnnotation(node, 'desiredConfig') === nameOf(to) && mcoAnnotation(node, 'currentConfig') !== nameOf(to);
  return nodesLeft - journeys.flatMap(({ nodes }) => nodes).filter(isSent).length;
}

function hasEveryNodeStarted(change: Change): boolean {
  return change.pending.nodesLeft > 0 && nodesToStart(change) === 0 && !change.forecast.waitingFor;
}

function isNewMinorRelease(pool: Pool, release: string): boolean {
  const minorOf = (each: string): string => each.split('.', 2).join('.');
  const marker = markerOf(pool);
  return !!marker && !marker.yielded && minorOf(marker.release) !== minorOf(release);
}

function imageFactsOf(rollout: Rollout): ImageFacts {
  const { pool, image, change, missingConfig } = rollout;
  if (!image) return NO_IMAGE;
  return {
    state: imageStateOf(rollout, image),
    asksForPause: isSwitchedOn(pool, HOLD_OPT_IN) && !whyNeverPaused(pool) && !pool.metadata.deletionTimestamp,
    isPending: !!(change || missingConfig),
  };
}

function imageStateOf({ change, missingConfig }: Rollout, image: NonNullable<Rollout['image']>): ImageFacts['state'] {
  if (image.waitingFor && change) {
    const { from, to } = change.pending;
    const rebuilds = inRelease(to, 'reusesImages') === false || changedImageFields(from, to).length > 0;
    if (image.isBeingBuilt || rebuilds) return 'building';
  }
  if (image.missingBuild || (image.waitingFor && missingConfig)) return 'unknown';
  return image.waitingFor ? 'reused' : 'ready';
}
