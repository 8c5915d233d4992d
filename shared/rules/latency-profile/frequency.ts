import type { Reader } from '../../cluster/reader.ts';
import { orUnknown, type Unknown } from '../../errors.ts';
import { type KubeletConfig, kubeletSettingsOf } from '../../openshift/kubelet-configs.ts';
import { DEFAULT_PROFILE, intervalOf, type NodeConfig, profileNamed } from '../../openshift/latency.ts';
import { type MachineConfig, MachineConfigs, requireKubeletConf } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { parseDuration } from '../../openshift/quantities.ts';
import { readRunningConfigs } from '../../pools/read-rollout.ts';

// Four kinds of MachineConfig hold a whole kubelet.conf for pool worker. They merge in the order of their names, and
// the nodes get the file from the last one. The code calls them by their numbers:
//
//   01-worker-kubelet                 the Machine Config Operator's template
//   97-worker-generated-kubelet       generated from nodes.config/cluster, and so the first to have a new profile
//   98-worker-generated-kubelet       generated from the feature gates, and gets the profile some seconds later
//   99-worker-generated-kubelet[-N]   one for each KubeletConfig, and not updated when the profile changes
export const TEMPLATE = '01-worker-kubelet';
export const generatedName = (family: 97 | 98 | 99, pool = 'worker'): string => `${family}-${pool}-generated-kubelet`;
/** In merge order. The nodes get their kubelet.conf from the last one that exists. */
export const NAMES_OF_99S = Array.from(
  { length: 10 },
  (_, suffix) => generatedName(99) + (suffix > 0 ? `-${suffix}` : ''),
);

// "Frequency" is the kubelet's `nodeStatusUpdateFrequency`, the only one of its settings that a profile changes.

export function frequencyOf(config: MachineConfig): string {
  return requireKubeletConf(config).values.nodeStatusUpdateFrequency;
}

export function isSameFrequency(one: string, other: string): boolean {
  return intervalOf(one) === intervalOf(other);
}

export function hasFrequency(config: MachineConfig, frequency: string): boolean {
  return isSameFrequency(frequencyOf(config), frequency);
}

/** With no profile, the kubelets keep the value of the operator's template. */
export function frequencyAskedBy({ spec }: NodeConfig, template: MachineConfig): string {
  const asked = spec.workerLatencyProfile ? profileNamed(spec.workerLatencyProfile)?.frequency : frequencyOf(template);
  return asked || DEFAULT_PROFILE.frequency;
}

/** A frequency that a KubeletConfig sets itself overrides the profile, unless it is zero. */
export function ownFrequency(config: KubeletConfig | undefined): string | undefined {
  const frequency = config?.spec.kubeletConfig?.nodeStatusUpdateFrequency;
  return frequency && parseDuration(frequency) !== 0n ? frequency : undefined;
}

export function describeWrongFrequency(config: MachineConfig, wanted: string): string {
  return `In MachineConfig ${nameOf(config)}, nodeStatusUpdateFrequency is ${frequencyOf(config) || 'not set'}, but should be ${wanted}`;
}

interface RenderedFrequency {
  configName: string;
  frequency: string;
  /** The path of the kubelet drop-in file that sets the frequency, if one overrides kubelet.conf. */
  dropIn: string | undefined;
}

/** An error if a dump is incomplete or a config cannot be read. Undefined if a rendered config does not exist. */
export type FrequenciesOnNodes =
  { running: RenderedFrequency[]; target: RenderedFrequency | undefined } | Unknown | undefined;

/** How often a pool's kubelets report now, and how often they will under the pool's target config. */
export function readFrequenciesOnNodes(reader: Reader, pool: Pool): Promise<FrequenciesOnNodes> {
  return orUnknown(async () => {
    const [configs, target] = await Promise.all([
      readRunningConfigs(reader, pool),
      reader.getReferenced(MachineConfigs, pool.spec.configuration.name),
    ]);
    const running = configs.flatMap(({ config }) => frequencyIn(config) ?? []);
    return running.length > 0 && running.length === configs.length
      ? { running, target: frequencyIn(target) }
      : undefined;
  });
}

function frequencyIn(rendered: MachineConfig | undefined): RenderedFrequency | undefined {
  const settings = rendered && kubeletSettingsOf(rendered);
  if (!rendered || !settings) return undefined;
  const frequency = settings.values.nodeStatusUpdateFrequency || DEFAULT_PROFILE.frequency;
  return { configName: nameOf(rendered), frequency, dropIn: settings.dropIns.nodeStatusUpdateFrequency };
}
