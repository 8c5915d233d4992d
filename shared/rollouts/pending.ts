import type { PoolwardenError } from '../errors.ts';
import { mcoAnnotation, type Node } from '../openshift/core.ts';
import type { DisruptionPolicies } from '../openshift/disruption.ts';
import type { OsBuild, OsConfig } from '../openshift/layering.ts';
import type { MachineConfig } from '../openshift/machine-configs.ts';
import { nameOf } from '../openshift/meta.ts';
import type { Effect } from './update-cost.ts';

/** The updates that a group of nodes must still make to reach the pool's target. */
export interface Journey {
  start: MachineConfig;
  /** The config that they were sent to before the target changed. They finish that update first. */
  stop?: MachineConfig;
  /** Empty if the journey comes from the pool's status, as its nodes were not seen. */
  nodes: Node[];
}

/** A change that some of a pool's nodes have yet to take, with all that its cost depends on. */
export interface Pending {
  /** The config in the pool's status, against which the operator decides on a rebuild. */
  from: MachineConfig;
  to: MachineConfig;
  journeys: Journey[];
  /** The pool's nodes that were seen, and how many of all its nodes are still to move. */
  nodes: Node[];
  nodesLeft: number;
  policies: DisruptionPolicies | undefined;
  /** Set if there may be nodes on journeys that were not seen. */
  gap?: PoolwardenError;
  /**
   * True if the files contain neither MachineOSConfigs nor nodes, so that nothing shows whether the pool is layered.
   */
  mayBeLayered: boolean;
  /** For a proposal: effects that are expected, although no config shows them. */
  estimated?: Effect[];
}

/** The rendered config that a node must finish updating to before it is sent to `target`. Empty if there is none. */
export function stopOnTheWay(node: Node, target: string): string {
  const desired = mcoAnnotation(node, 'desiredConfig');
  const isElsewhere = desired !== target && desired !== mcoAnnotation(node, 'currentConfig');
  // A node that has refused its update applied nothing of it.
  return isElsewhere && mcoAnnotation(node, 'state') !== 'Unreconcilable' ? desired : '';
}

export function isOnOtherConfig(node: Node, target: string): boolean {
  const current = mcoAnnotation(node, 'currentConfig');
  return current !== '' && (current !== target || stopOnTheWay(node, target) !== '');
}

export function isBehind(node: Node, target: string, image: ImageState | undefined): boolean {
  const hasImage = imagesOf(node).every((each) => each === (image?.osConfig.pullspec ?? ''));
  return isOnOtherConfig(node, target) || (mcoAnnotation(node, 'currentConfig') !== '' && !hasImage);
}

/** The image that a node runs, and the one that it is on its way to. A node that is not layered runs "". */
export function imagesOf(node: Node): string[] {
  return [mcoAnnotation(node, 'currentImage'), mcoAnnotation(node, 'desiredImage')];
}

/** The state of a layered pool's image for one target config. */
export interface ImageState {
  osConfig: OsConfig;
  build: OsBuild | undefined;
  /** Undefined once the image is ready. */
  waitingFor: string | undefined;
  /**
   * True if a new image is coming even when the configs do not differ: a build Job has run, or there is no image yet.
   */
  isBeingBuilt: boolean;
  /** The build that the MachineOSConfig calls current, if there is no such build. */
  missingBuild: string | undefined;
}

export function imageState(osConfig: OsConfig, builds: OsBuild[], target: string): ImageState {
  const currentName = mcoAnnotation(osConfig, 'current-machine-os-build');
  const current = builds.find((build) => nameOf(build) === currentName);
  const build = current?.renderedConfig === target ? current : likeliestBuild(osConfig, builds, target);
  const waitingFor = awaited(osConfig, build, target);
  // A build that only reuses the image goes from not started to Succeeded, with the same digest.
  const hasJob =
    build &&
    build.state !== 'NotStarted' &&
    (build.state !== 'Succeeded' || (!!build.image && build.image !== osConfig.pullspec));
  const isBeingBuilt = !osConfig.pullspec || !!hasJob;
  return { osConfig, build, waitingFor, isBeingBuilt, missingBuild: currentName && !current ? currentName : undefined };
}

/**
 * After a Containerfile edit, several builds name the same config. Prefer a build that is still running, then the build
 * whose image is in use, then the newest.
 */
function likeliestBuild(osConfig: OsConfig, builds: OsBuild[], target: string): OsBuild | undefined {
  const newestFirst = builds
    .filter((build) => build.osConfig === nameOf(osConfig) && build.renderedConfig === target)
    .sort((a, b) => b.metadata.creationTimestamp.localeCompare(a.metadata.creationTimestamp));
  return (
    newestFirst.find(({ state }) => ['NotStarted', 'Prepared', 'Building'].includes(state)) ??
    newestFirst.find(({ state, image }) => state === 'Succeeded' && image === osConfig.pullspec) ??
    newestFirst[0]
  );
}

function awaited(osConfig: OsConfig, build: OsBuild | undefined, target: string): string | undefined {
  if (!build) return `a build for ${target}`;
  if (build.state === 'Failed' || build.state === 'Interrupted')
    return `a new build, as ${nameOf(build)} is ${build.state}`;
  if (build.state !== 'Succeeded') return `build ${nameOf(build)} to finish`;
  if (osConfig.pullspec && build.image === osConfig.pullspec) return undefined;
  return `MachineOSConfig ${nameOf(osConfig)} to name the image of build ${nameOf(build)}`;
}
