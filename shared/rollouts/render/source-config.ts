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

/** What is wrong with one field. It names paths and units, and never quotes their contents. */
export interface Fault {
  field: string;
  /** Continues a sentence that begins with the field. */
  problem: string;
  /** What the user should do, as whole sentences. */
  cure: string;
  /** Set if Poolwarden does not know what the operator does with the field. Otherwise the operator refuses it. */
  isUncertain?: boolean;
}

export interface RenderProblem extends Fault {
  /** The MachineConfig at fault. Undefined if it is the result as a whole. */
  config?: { metadata: { name: string }; origin?: string };
}

/** Such as "MachineConfig 50-a (in a.yaml): spec.kernelType is not a known type. Use default or realtime." */
export function describeProblem({ config, field, problem, cure }: RenderProblem): string {
  const file = config?.origin ? ` (in ${config.origin})` : '';
  const where = config ? `MachineConfig ${config.metadata.name}${file}` : "In the pool's merged config";
  return `${where}: ${field} ${problem}. ${cure}`;
}
