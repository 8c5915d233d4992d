import { mergePatch } from '../../cluster/planned-writes.ts';
import { annotationChange, type Step } from '../../engine/plan.ts';
import type { Verdict } from '../../engine/verdict.ts';
import type { Node } from '../../openshift/core.ts';
import { type Pool, Pools } from '../../openshift/pools.ts';
import type { PausePatch } from '../../rollouts/pause/marker.ts';

/** Writes the pause, its marker and other annotations in one patch. An annotation that is as `wanted` is left out. */
export function poolWrite(
  { pool, nodes }: { pool: Pool; nodes: Node[] },
  pause: PausePatch | undefined,
  wanted: Record<string, string | null>,
  why: Verdict,
): Step {
  const annotations: Record<string, string | null> = {
    ...Object.fromEntries(
      Object.entries(wanted).filter(([name, value]) => value !== (pool.metadata.annotations[name] ?? null)),
    ),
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
    charge: { wanted: [occasionOf(pool, nodes), patch] },
  };
}

/**
 * Each node that joins a pool has the same forecast written and removed again. These repeats are no fight with another
 * controller, so the budget tells them apart by the pool's nodes. If the same node joins again, the time of the condition
 * `Updated` has changed.
 */
function occasionOf({ spec, status }: Pool, nodes: Node[]): unknown {
  const updated = status.conditions.find(({ type }) => type === 'Updated');
  const members = nodes.map(({ metadata }) => `${metadata.name} ${metadata.uid}`).sort();
  return [spec.configuration.name, status.machineCount, members, updated?.lastTransitionTime];
}
