import { generatorOf } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import type { RenderProblem } from './problem.ts';
import type { SourceConfig } from './source-config.ts';

/** What the operator refuses because of the pool's own spec. */
export function problemsOfPool(pool: Pool, sources: SourceConfig[], areAllSeen: boolean): RenderProblem[] {
  if (sources.length === 0 && areAllSeen) {
    const cure =
      "A proposed spec replaces the pool's whole spec, so it must include a selector that matches the pool's MachineConfigs.";
    return [{ field: `spec.machineConfigSelector of pool ${nameOf(pool)}`, problem: 'selects no MachineConfig', cure }];
  }
  return sources
    .filter((config) => pool.spec.osImageStream?.name && config.spec.osImageURL && !generatorOf(config))
    .map((config) => ({
      config,
      field: 'spec.osImageURL',
      problem: `cannot be used together with spec.osImageStream of pool ${nameOf(pool)}`,
      cure: 'Remove one of them.',
    }));
}
