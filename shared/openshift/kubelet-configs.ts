import * as z from 'zod';
import { MCO } from './core.ts';
import { conditions, count, type Kind, metadata, nameOf, section, text } from './meta.ts';
import type { Pool } from './pools.ts';
import { labelSelector, mcoMatches } from './selectors.ts';

// The CRD takes any payload. A value of the wrong type is the Machine Config Operator's to refuse, not ours.
const setting = text.catch('');
export const kubeletConfigSpec = section({
  machineConfigPoolSelector: labelSelector.nullish(),
  kubeletConfig: z
    .object({ topologyManagerPolicy: setting, topologyManagerScope: setting, nodeStatusUpdateFrequency: setting })
    .nullish(),
});

const kubeletConfig = z.object({
  metadata,
  spec: kubeletConfigSpec,
  status: section({ observedGeneration: count, conditions }),
});
export type KubeletConfig = z.output<typeof kubeletConfig>;

export const KubeletConfigs: Kind<KubeletConfig> = {
  apiVersion: `${MCO}/v1`,
  kind: 'KubeletConfig',
  plural: 'kubeletconfigs',
  schema: kubeletConfig,
};

export function selectsPool(config: KubeletConfig, pool: Pool): boolean {
  return mcoMatches(config.spec.machineConfigPoolSelector, pool.metadata.labels);
}

/** What the Machine Config Operator made of the present spec. The last condition counts, by its type. */
export function acceptanceOf({ metadata, status }: KubeletConfig): 'accepted' | 'rejected' | 'pending' {
  const last = status.conditions.at(-1);
  // Releases before March 2025 leave `observedGeneration` at 0.
  if (!last || (status.observedGeneration > 0 && status.observedGeneration < metadata.generation)) return 'pending';
  return last.type === 'Failure' || (last.type === 'Accepted' && last.status === 'False') ? 'rejected' : 'accepted';
}

export function rejectionOf(config: KubeletConfig): string {
  return config.status.conditions.at(-1)?.message || 'no reason given';
}

/** Undefined until the Machine Config Operator has given it a MachineConfig. */
export function suffixOf(config: KubeletConfig): number | undefined {
  const suffix = config.metadata.annotations[`${MCO}/mc-name-suffix`];
  return suffix === undefined ? undefined : Number(suffix) || 0;
}

/** The last one's file wins whole on the nodes. One without a suffix will get the next. */
export function inMergeOrder(configs: KubeletConfig[]): KubeletConfig[] {
  const place = (config: KubeletConfig): string =>
    `${suffixOf(config) ?? 'next'} ${config.metadata.creationTimestamp} ${nameOf(config)}`;
  return configs.toSorted((a, b) => (place(a) < place(b) ? -1 : 1));
}
