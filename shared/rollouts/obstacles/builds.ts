import { MCO } from '../../openshift/core.ts';
import type { OsBuild } from '../../openshift/layering.ts';
import { nameOf } from '../../openshift/meta.ts';
import { quotedReason, shellWord } from '../../text.ts';
import type { ImageState } from '../image.ts';
import type { Blocker } from './obstacle.ts';

export function howToBuildAgain({ osConfig }: ImageState, isPaused: boolean): string {
  const rebuild = `oc annotate machineosconfig ${shellWord(nameOf(osConfig))} ${MCO}/rebuild=`;
  return `${isPaused ? 'The pool stays paused. ' : ''}To build again: ${rebuild}`;
}

export function describeEndedBuild(build: OsBuild): string {
  return `Build ${nameOf(build)} ended as ${build.state} (${build.message ? quotedReason(build.message) : 'no message'}).`;
}

/** A layered pool's image that will not come without a person. */
export function brokenBuild(
  image: ImageState,
  isPaused: boolean,
): (Blocker & { reason: 'BuildFailed' | 'BuildMissing' }) | undefined {
  const { build, osConfig, missingBuild } = image;
  const [kind, cure] = ['MachineOSBuild', howToBuildAgain(image, isPaused)];
  if (build?.state === 'Failed') {
    const name = nameOf(build);
    return {
      reason: 'BuildFailed',
      kind,
      name,
      brief: `build ${name} failed`,
      message: `${describeEndedBuild(build)} ${cure}`,
    };
  }
  if (!missingBuild) return undefined;
  const message = `MachineOSConfig ${nameOf(osConfig)} calls ${missingBuild} its current build, but there is no such build. ${cure}`;
  return { reason: 'BuildMissing', kind, name: missingBuild, brief: `build ${missingBuild} does not exist`, message };
}
