import { ROLLOUT } from '../../annotations.ts';
import { mergePatch } from '../../cluster/planned-writes.ts';
import { annotationChange, type Step } from '../../engine/plan.ts';
import type { Verdict } from '../../engine/verdict.ts';
import { type Pool, Pools } from '../../openshift/pools.ts';
import type { PausePatch } from '../../rollouts/pause/marker.ts';

/** Writes the pause, its marker and the forecast in one patch. An undefined `forecast` is left as it is. */
export function poolWrite(
  pool: Pool,
  pause: PausePatch | undefined,
  forecast: string | null | undefined,
  why: Verdict,
): Step {
  const annotations: Record<string, string | null> = {
    ...(forecast !== undefined && { [ROLLOUT]: forecast }),
    ...pause?.metadata.annotations,
  };
  const patch = { ...pause, metadata: { annotations } };
  const paused = pause?.spec?.paused;
  return {
    write: mergePatch(Pools, pool, patch),
    why,
    changes: [
      ...(paused === undefined ? [] : [{ label: 'spec.paused', before: String(!paused), after: String(paused) }]),
      ...Object.entries(annotations).map(([name, value]) => annotationChange(pool, name, value)),
    ],
    // Each node that joins a layered pool causes the same forecast to be written again. The node count is included so
    // that these repeats are not taken for a fight with another controller.
    charge: { wanted: [pool.spec.configuration.name, pool.status.machineCount, patch] },
  };
}
