import type { Reader } from '../cluster/reader.ts';
import { hasStatus } from '../errors.ts';
import { MachineConfigNames } from '../openshift/machine-configs.ts';
import { nameOf } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import { mcoMatches } from '../openshift/selectors.ts';

/** The names of MachineConfigs, or `forbidden` if the person may not list them. */
export type Unrendered = string[] | 'forbidden';

/**
 * The MachineConfigs that a pool selects but does not list among its sources, or that a manifest has changed. Only a
 * command can find them, because no function may list MachineConfigs.
 */
export async function readUnrendered(reader: Reader, { spec }: Pool): Promise<Unrendered> {
  if (!reader.isCommand) return [];
  const sources = new Set(spec.configuration.source.map(({ name }) => name));
  try {
    const configs = await reader.list(MachineConfigNames, { ifUncollected: 'none' });
    return configs
      .filter(({ metadata }) => mcoMatches(spec.machineConfigSelector, metadata.labels))
      .filter((config) => !sources.has(nameOf(config)) || reader.wasEdited(MachineConfigNames, config))
      .map(nameOf);
  } catch (error) {
    if (hasStatus(error, 403)) return 'forbidden';
    throw error;
  }
}
