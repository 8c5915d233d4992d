import { parseDuration } from '../../openshift/durations.ts';
import type { KubeletConfig } from '../../openshift/kubelet-configs.ts';
import { DEFAULT_PROFILE, intervalOf, type NodeConfig, profileNamed } from '../../openshift/latency.ts';
import { type MachineConfig, requireKubeletConf } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';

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
