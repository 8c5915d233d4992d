import * as z from 'zod';
import { flag, type KubeObject, listOf, metadata, section, text } from '../../openshift/meta.ts';

/** A MachineConfig as the operator receives it. Its Ignition part is still unread, as it may be invalid. */
export const sourceConfig = z.object({
  metadata,
  spec: section({
    config: z.unknown().optional(),
    kernelArguments: listOf(z.string()),
    extensions: listOf(z.string()),
    kernelType: text,
    fips: flag,
    osImageURL: text,
    baseOSExtensionsContainerImage: text,
  }),
});

export type SourceConfig = z.output<typeof sourceConfig> &
  KubeObject & {
    /** The file that proposes it. One that is already in the cluster has none. */
    origin?: string;
    /** Set if Poolwarden generated it in the operator's place. It has the real values, but not always the real bytes. */
    isLikeness?: boolean;
  };
export type ConfigSpec = SourceConfig['spec'];

export function hasIgnition({ spec }: SourceConfig): boolean {
  return spec.config !== undefined && spec.config !== null;
}
