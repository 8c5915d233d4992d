import { HOLD_OPT_IN } from '../annotations.ts';
import { distinct } from '../data.ts';
import { mcoAnnotation, type Node } from '../openshift/core.ts';
import { type KubeObject, nameOf } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import { inRelease, openShiftReleaseOf } from '../openshift/release-table.ts';
import { changedImageFields } from '../rollouts/differences.ts';
import { costOf } from '../rollouts/forecast.ts';
import type { Rollout } from '../rollouts/health.ts';
import { isSent } from '../rollouts/node-state.ts';
import { isSwitchedOn } from '../switches.ts';
import { isStaged } from './canary/settings.ts';
import { type Soak, soakOf } from './canary/soak.ts';
import { markerOf, whyNeverPaused } from './ownership.ts';

export type Change = NonNullable<Rollout['change']>;

/** All that the gates need to know about one pool, apart from the time. */
export interface Facts {
  pool: Pool;
  /** What the nodes that have not started have before them. An unknown cost counts as `disruptive`. */
  work: 'none' | 'harmless' | 'disruptive';
  /** The change itself, if it was read and can be forecast. Only the words use it. */
  change: Change | undefined;
  /** The nodes that have not started. `count` includes those that were not seen. */
  waiting: { count: number; nodes: Node[] };
  /** For harmless work: the rendered configs from which the target is harmless. */
  harmlessFrom: string[];
  image: ImageFacts;
  /** For a pool with a canary, or that waits for other pools: how far its rollout is, and all pools if they were read. */
  soak?: Soak;
  pools?: Pool[];
  /** The OpenShift release of the pool's target. Null if the target does not exist, and undefined if it was not read. */
  release: string | null | undefined;
  /** Whether the target has moved to another minor release since Poolwarden paused the pool. */
  isNewMinorRelease: boolean;
  /** Undefined if it could not be read. The guard is then presumed to be there. */
  hasGuard: boolean | undefined;
  /** Set while a person resumes the pool. The pause of the stop then ends even if the pool is ignored. */
  isResumed?: boolean;
}

interface ImageFacts {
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

export const NO_NODES: Facts['waiting'] = { count: 0, nodes: [] };
export const NO_IMAGE: ImageFacts = { state: 'none', asksForPause: false, isPending: false };

/** `target` is the pool's target config: null if it does not exist, and undefined if it was not read. */
export function factsOf(rollout: Rollout, target: KubeObject | null | undefined, hasGuard: boolean | undefined): Facts {
  const { pool, change } = rollout;
  const release = target && openShiftReleaseOf(target);
  const waiting = waitingIn(rollout);
  const work = workOf(rollout, waiting.count);
  return {
    pool,
    work,
    change,
    waiting,
    harmlessFrom: change && work === 'harmless' ? startsOf(change) : [],
    image: imageFactsOf(rollout),
    ...(isStaged(pool) && { soak: soakOf(rollout), pools: rollout.pools }),
    release,
    isNewMinorRelease: typeof release === 'string' && isNewMinorRelease(pool, release),
    hasGuard,
  };
}

/** A node that has been sent to the target finishes, whatever the gates say. */
function waitingIn({ change, image }: Rollout): Facts['waiting'] {
  if (!change) return NO_NODES;
  const { journeys, to, nodesLeft } = change.pending;
  const hasStarted = (node: Node): boolean =>
    isSent(node) &&
    mcoAnnotation(node, 'desiredConfig') === nameOf(to) &&
    mcoAnnotation(node, 'desiredImage') === (image?.osConfig.pullspec ?? '');
  const behind = journeys.flatMap(({ nodes }) => nodes);
  const nodes = image?.waitingFor ? behind : behind.filter((node) => !hasStarted(node));
  return { count: nodesLeft - (behind.length - nodes.length), nodes };
}

function workOf({ change, missingConfig, gap }: Rollout, waitingCount: number): Facts['work'] {
  const hasEveryNodeStarted = !!change && change.pending.nodesLeft > 0 && waitingCount === 0;
  if (!missingConfig && !gap && (!change || hasEveryNodeStarted)) return 'none';
  return change && isHarmless(change) ? 'harmless' : 'disruptive';
}

/** Whether it is certain that no node would drain or reboot, from what it runs. */
export function isHarmless({ forecast, readOnlyPaths, gap }: Change): boolean {
  return costOf(forecast) === 'no reboot' && !forecast.rebuild && readOnlyPaths.length === 0 && !gap;
}

/** The guard sees the config that a node was last sent to. For a node that refused it, that is not the one that it runs. */
function startsOf({ pending: { journeys, to } }: Change): string[] {
  const names = journeys.flatMap(({ start, stop, nodes }) => [
    nameOf(stop ?? start),
    ...nodes.map((node) => mcoAnnotation(node, 'desiredConfig')),
  ]);
  return distinct(names)
    .filter((name) => name && name !== nameOf(to))
    .sort();
}

function isNewMinorRelease(pool: Pool, release: string): boolean {
  const minorOf = (each: string): string => each.split('.', 2).join('.');
  const marker = markerOf(pool);
  return !!marker?.target && !marker.yielded && minorOf(marker.release) !== minorOf(release);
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
