import type { Unrendered } from '../../shared/cluster/read-unrendered.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import {
  CANNOT_LIST_MACHINE_CONFIGS,
  describeImageWait,
  describeMissingConfig,
  describeNotYetRendered,
  describeTwoReboots,
  POLICIES_UNKNOWN,
  PRESUMED_NOT_LAYERED,
  UNDO_UNRECONCILABLE,
} from '../../shared/rollouts/caveats.ts';
import type { Health } from '../../shared/rollouts/health.ts';
import { isHeldByUs } from '../../shared/rollouts/hold-marker.ts';
import { hasNoConfig, isUpdating } from '../../shared/rollouts/node-state.ts';
import type { Obstacle } from '../../shared/rollouts/obstacles/obstacle.ts';
import { listed, named } from '../../shared/text.ts';

/** The warnings that go with a pool's forecast, including what the forecast could not see. */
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
    warn(
      'NotCollected',
      `Poolwarden saw no node of pool ${nameOf(pool)}, so this report relies on the pool's own status.`,
    );
  }
  const joining = nodes.filter(hasNoConfig).map(nameOf);
  const updating = nodes.filter(isUpdating).map(nameOf);
  if (joining.length > 0 && !gapInNodes) {
    const message = `No current config is recorded on ${named('node', joining, 3)}. Such a node has only just joined the cluster, or its machine-config-daemon is not running.`;
    warn('NodeWithoutConfig', message, `${listed(joining, 3)} ${joining.length > 1 ? 'have' : 'has'} no config yet`);
  }
  if (isHeldByUs(pool)) {
    warn(
      'PoolHeld',
      "Poolwarden paused this pool, and will unpause it when the pool's new image is ready.",
      'paused until its image is ready',
    );
  }
  if (updating.length > 0 && pool.spec.paused)
    warn(
      'StillUpdating',
      `The update of ${named('node', updating, 3)} has already begun, and the pause does not stop it.`,
      `${listed(updating, 3)} ${updating.length > 1 ? 'are' : 'is'} still updating`,
    );
  if (!pool.spec.configuration.name) warn('NotYetRendered', 'The pool has no rendered config yet.');
  if (known?.missingConfig) {
    warn('RenderedConfigMissing', describeMissingConfig(known.missingConfig));
  }
  if (unrendered === 'forbidden') {
    warn('NotCollected', CANNOT_LIST_MACHINE_CONFIGS);
  } else if (unrendered.length > 0) {
    const message = describeNotYetRendered(unrendered);
    warn('NotYetRendered', message, `not yet rendered: ${listed(unrendered, 1)}`);
  }
  if (!change) return warnings;

  const { forecast, because, rebootingTwice, pending, gap } = change;
  if (forecast.unreconcilable) {
    const message = `Nodes cannot apply the change to ${listed(because, 5)}. A node that tries becomes Degraded. ${UNDO_UNRECONCILABLE}`;
    warn('Unreconcilable', message, `nodes cannot apply ${listed(because, 2)}`);
  }
  if (forecast.waitingFor) warn('AwaitingImage', describeImageWait(forecast.waitingFor), 'the image is not ready');
  if (rebootingTwice.length > 0) {
    warn('RebootsTwice', describeTwoReboots(rebootingTwice));
  }
  if (forecast.reboot === null && !gap) {
    warn('NotCollected', POLICIES_UNKNOWN);
  }
  if (pending.mayBeLayered) warn('NotCollected', PRESUMED_NOT_LAYERED);
  return warnings;
}
