import { isDeepStrictEqual } from 'node:util';
import { digest } from '../data.ts';
import type { MachineConfig } from '../openshift/machine-configs.ts';

/** The fields that go into an image. Order and repeats in the lists count. */
function imageFields({ spec }: MachineConfig): Record<string, unknown> {
  const { osImageURL, kernelType, extensions, kernelArguments } = spec;
  return { osImageURL, kernelType: kernelType || 'default', extensions, kernelArguments };
}

/** Clusters store it, so it must come out the same in every release. */
export function imageHash(config: MachineConfig): string {
  return digest(imageFields(config));
}

export function changedImageFields(from: MachineConfig, to: MachineConfig): string[] {
  return changedKeys(imageFields(from), imageFields(to));
}

export function changedKeys(before: Record<string, unknown>, after: Record<string, unknown>): string[] {
  return Object.keys(after).filter((key) => !isDeepStrictEqual(before[key], after[key]));
}
