import { isDeepStrictEqual } from 'node:util';
import { shownArgument } from '../credentials.ts';
import { digest } from '../data.ts';
import type { MachineConfig } from '../openshift/machine-configs.ts';

/** The fields that go into an image. Order and repeats in the lists count. */
function imageFields({ spec }: MachineConfig): Record<string, unknown> {
  const { osImageURL, kernelType, extensions, kernelArguments } = spec;
  return { osImageURL, kernelType: kernelType || 'default', extensions, kernelArguments };
}

/**
 * Clusters store it, so it must come out the same in every release.
 * Credentials are left out, because anyone could test guesses against it.
 */
export function imageHash(config: MachineConfig): string {
  const kernelArguments = config.spec.kernelArguments.map((argument) => shownArgument(argument));
  return digest({ ...imageFields(config), kernelArguments });
}

export function changedImageFields(from: MachineConfig, to: MachineConfig): string[] {
  return changedKeys(imageFields(from), imageFields(to));
}

export function changedKeys(before: Record<string, unknown>, after: Record<string, unknown>): string[] {
  return Object.keys(after).filter((key) => !isDeepStrictEqual(before[key], after[key]));
}
