import type { Reader } from '../../cluster/reader.ts';
import { orUnknown, type Unknown } from '../../errors.ts';
import { kubeletSettingsOf } from '../../openshift/kubelet-settings.ts';
import { DEFAULT_PROFILE } from '../../openshift/latency.ts';
import { type MachineConfig, MachineConfigs } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { readRunningConfigs } from '../../pools/read-running-configs.ts';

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
