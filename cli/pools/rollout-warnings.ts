import type { Unrendered } from '../../shared/cluster/read-unrendered.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import type { Health } from '../../shared/rollouts/health.ts';
import { isHeldByUs } from '../../shared/rollouts/hold-marker.ts';
import { hasNoConfig, isUpdating } from '../../shared/rollouts/node-state.ts';
import type { Obstacle } from '../../shared/rollouts/obstacles/obstacle.ts';
import { listed } from '../../shared/text.ts';

/** What the rule `rollout` would add to its sentence, and what the forecast could not see. */
export function rolloutWarnings({ pool, nodes, rollout, gapInNodes }: Health, unrendered: Unrendered): Obstacle[] {
  const warnings: Obstacle[] = [];
  const warn = (reason: string, message: string, brief?: string): void => {
    if (warnings.some((warning) => warning.message === message)) return;
    warnings.push({ reason, kind: 'MachineConfigPool', name: nameOf(pool), message, brief });
  };
  const known = rollout instanceof PoolwardenError ? undefined : rollout;
  const change = known?.change;
  for (const gap of [gapInNodes, rollout instanceof PoolwardenError ? rollout : rollout.gap, change?.gap]) {
    if (gap) warn(gap.reason, gap.message);
  }
  if (nodes.length === 0 && pool.status.machineCount > 0 && !gapInNodes) {
    warn('NotCollected', "No node was seen, so this rests on the pool's own status.");
  }
  const [joining, updating] = [nodes.filter(hasNoConfig), nodes.filter(isUpdating)].map((some) =>
    listed(some.map(nameOf), 3),
  );
  if (joining && !gapInNodes) {
    const message = `Node ${joining} does not say which config it runs. It has only just joined, or its machine-config-daemon does not run.`;
    warn('NodeWithoutConfig', message, `${joining} has no config yet`);
  }
  if (isHeldByUs(pool)) {
    warn(
      'PoolHeld',
      "This pause is Poolwarden's hold. It is lifted when the image is ready.",
      'held until its image is ready',
    );
  }
  if (updating && pool.spec.paused)
    warn(
      'StillUpdating',
      `A pause does not stop the update of ${updating}, which has begun.`,
      `${updating} is still updating`,
    );
  if (!pool.spec.configuration.name) warn('NotYetRendered', 'The pool has no rendered config yet.');
  if (known?.missingConfig) {
    warn('RenderedConfigMissing', `MachineConfig ${known.missingConfig} does not exist, so the cost is unknown.`);
  }
  if (unrendered === 'forbidden') {
    warn(
      'NotCollected',
      'You may not list MachineConfigs, so whether the pool has rendered all of them was not checked.',
    );
  } else if (unrendered.length > 0) {
    const message = `The pool selects MachineConfig ${listed(unrendered, 5)}, which is not yet rendered, so the cost of that change is unknown.`;
    warn('NotYetRendered', message, `not yet rendered: ${listed(unrendered, 1)}`);
  }
  if (!change) return warnings;

  const { forecast, because, rebootingTwice, pending, gap } = change;
  if (forecast.unreconcilable) {
    const message = `A node cannot apply the change of ${listed(because, 5)}, and goes Degraded. Take that change out of its MachineConfig.`;
    warn('Unreconcilable', message, `nodes cannot apply ${listed(because, 2)}`);
  }
  if (forecast.waitingFor)
    warn('AwaitingImage', `The pool is waiting for ${forecast.waitingFor}.`, 'the image is not ready');
  if (rebootingTwice.length > 0) {
    warn(
      'RebootsTwice',
      `${listed(rebootingTwice.map(nameOf), 3)} will reboot twice, as a node first finishes the update that it has begun.`,
    );
  }
  if (forecast.reboot === null && !gap) {
    warn('NotCollected', "The cluster's node disruption policies decide the cost, and are not available.");
  }
  if (pending.mayBeLayered)
    warn('NotCollected', 'This presumes that the pool is not layered: the files hold no node to show it.');
  return warnings;
}
