import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import type { RenderProblem } from './problem.ts';
import { generatorOf, type SourceConfig } from './source-config.ts';

/** What the operator refuses because of the pool's own spec. */
export function problemsOfPool(pool: Pool, sources: SourceConfig[], areAllSeen: boolean): RenderProblem[] {
  if (sources.length === 0 && areAllSeen) {
    const cure = 'A proposed spec replaces the old one whole, so give the pool its selector.';
    return [{ field: `spec.machineConfigSelector of pool ${nameOf(pool)}`, problem: 'selects no MachineConfig', cure }];
  }
  return sources
    .filter((config) => pool.spec.osImageStream?.name && config.spec.osImageURL && !generatorOf(config))
    .map((config) => ({
      config,
      field: 'spec.osImageURL',
      problem: `cannot go with spec.osImageStream of pool ${nameOf(pool)}`,
      cure: 'Remove one of them.',
    }));
}
