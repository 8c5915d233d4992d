import { hasOpenDrainRequest, mcoAnnotation, type Node } from '../openshift/core.ts';
import { isTrue, nameOf } from '../openshift/meta.ts';
import { isPassingFault, type Pool } from '../openshift/pools.ts';
import { atOnce, hasBadMaxUnavailable } from './node-order.ts';
import { isFailing, isUpdating } from './node-state.ts';

/**
 * The pool's true conditions that report a fault. `Degraded` only sums up the others, so it is returned only when it is
 * the only one.
 */
export function faultsOf({ status }: Pool): Pool['status']['conditions'] {
  const faults = status.conditions.filter(({ type, status }) => type.endsWith('Degraded') && status === 'True');
  return faults.length > 1 ? faults.filter(({ type }) => type !== 'Degraded') : faults;
}

/** Whether one of `faultsOf` is the operator's own, and normally ends within seconds. */
export function isPassing({ type, message }: { type: string; message: string }, { status }: Pool): boolean {
  // `Degraded` is updated some seconds after the condition that caused it.
  if (type === 'Degraded' && !message) return status.degradedMachineCount === 0;
  return ['RenderDegraded', 'Degraded'].includes(type) && isPassingFault(message);
}

/** Whether the operator cannot render just now, so that a change may be on its way. */
export function isRenderInterrupted(pool: Pool): boolean {
  return faultsOf(pool).some((fault) => fault.type === 'RenderDegraded' && isPassing(fault, pool));
}

/** A few words on why a pool is stalled, as far as its status and its nodes' metadata show. `findObstacles` says more. */
export function whyStalled(pool: Pool, nodes: Node[], isChangePending: boolean): string | undefined {
  const { degradedMachineCount, unavailableMachineCount, machineCount } = pool.status;
  const failing = nodes.find(isFailing);
  if (failing) return `node ${nameOf(failing)} is ${mcoAnnotation(failing, 'state')}`;
  const faults = faultsOf(pool).filter((fault) => !isPassing(fault, pool));
  if (isTrue(faults, 'RenderDegraded')) return 'its MachineConfigs cannot be rendered';
  if (faults.length + degradedMachineCount > 0) return 'it is Degraded';
  if (hasBadMaxUnavailable(pool)) return 'its maxUnavailable is text, but no percentage';
  const isIdle =
    isChangePending && nodes.length > 0 && !nodes.some((node) => isUpdating(node) || hasOpenDrainRequest(node));
  const isFull = unavailableMachineCount >= atOnce(pool, machineCount);
  return isIdle && isFull ? 'unavailable nodes use all of its maxUnavailable' : undefined;
}
