import { MCO } from '../../openshift/core.ts';
import type { OsBuild } from '../../openshift/layering.ts';
import { nameOf } from '../../openshift/meta.ts';
import { quoted, shellWord } from '../../text.ts';
import type { ImageState } from '../image.ts';
import { type Remark, stall } from '../remark.ts';

export function howToBuildAgain({ osConfig }: ImageState, isPaused: boolean): string {
  const rebuild = `oc annotate machineosconfig ${shellWord(nameOf(osConfig))} ${MCO}/rebuild=`;
  return `${isPaused ? 'The pool stays paused. ' : ''}To build the image again: ${rebuild}`;
}

export function describeEndedBuild(build: OsBuild): string {
  return `MachineOSBuild ${nameOf(build)} ended in the state ${build.state} (${build.message ? quoted(build.message) : 'no message'}).`;
}

/** Finds a failed or missing build of a layered pool's image. In both cases a person must start a new build. */
export function brokenBuild(image: ImageState, isPaused: boolean): Remark<'BuildFailed' | 'BuildMissing'> | undefined {
  const { build, osConfig, missingBuild } = image;
  const kind = 'MachineOSBuild';
  const cure = howToBuildAgain(image, isPaused);
  if (build?.state === 'Failed') {
    const name = nameOf(build);
    const message = `${describeEndedBuild(build)} ${cure}`;
    return stall({ kind, name }, 'BuildFailed', `build ${name} failed`, message);
  }
  if (!missingBuild) return undefined;
  const message = `MachineOSConfig ${nameOf(osConfig)} names MachineOSBuild ${missingBuild} as its current build, but that MachineOSBuild does not exist. ${cure}`;
  const brief = `build ${missingBuild} does not exist`;
  return stall({ kind, name: missingBuild }, 'BuildMissing', brief, message);
}
