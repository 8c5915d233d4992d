import { mcoAnnotation } from '../openshift/core.ts';
import type { OsBuild, OsConfig } from '../openshift/layering.ts';
import { nameOf } from '../openshift/meta.ts';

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
