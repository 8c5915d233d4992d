import * as z from 'zod';
import type { Pod } from './core.ts';
import { count, type Kind, metadata, section } from './meta.ts';
import { labelSelector } from './selectors.ts';

const disruptionBudget = z.object({
  metadata,
  spec: section({ selector: labelSelector.nullish() }),
  status: section({ disruptionsAllowed: count }),
});
export type DisruptionBudget = z.output<typeof disruptionBudget>;

export const DisruptionBudgets: Kind<DisruptionBudget> = {
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  plural: 'poddisruptionbudgets',
  namespaced: true,
  schema: disruptionBudget,
};

/** A drain leaves static pods and those of a DaemonSet alone, and a budget protects only a pod that has started. */
export function needsBudgetToLeave({ metadata, status }: Pod): boolean {
  const stays =
    'kubernetes.io/config.mirror' in metadata.annotations ||
    metadata.ownerReferences.some(({ kind }) => kind === 'DaemonSet');
  return !stays && !metadata.deletionTimestamp && !['Pending', 'Succeeded', 'Failed'].includes(status.phase);
}

/** A budget without a selector covers no pod. */
export function allowsNoDisruption({ spec, status }: DisruptionBudget): boolean {
  return !!spec.selector && status.disruptionsAllowed === 0;
}
