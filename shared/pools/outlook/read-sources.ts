import type { Reader } from '../../cluster/reader.ts';
import { distinct } from '../../data.ts';
import { orUnknown, Unknown } from '../../errors.ts';
import { MachineConfigs } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { SourceConfigs } from '../../rollouts/changes/sources.ts';
import type { Health } from '../../rollouts/health.ts';

/** Reads the MachineConfigs that a pool lists as its sources, before and after its pending change. */
export async function readSources(
  reader: Reader,
  { pool, kubeletConfigs: { configs } }: Health,
): Promise<SourceConfigs> {
  const [namesBefore = [], namesAfter = []] = [pool.status, pool.spec].map(({ configuration }) =>
    configuration.source.map(({ name }) => name),
  );
  const read = await Promise.all(
    distinct([...namesBefore, ...namesAfter]).map((name) => orUnknown(() => reader.get(MachineConfigs, name))),
  );
  return {
    namesBefore,
    namesAfter,
    found: new Map(read.flatMap((config) => (!config || config instanceof Unknown ? [] : [[nameOf(config), config]]))),
    kubeletConfigs: configs,
  };
}
