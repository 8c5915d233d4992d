import { PoolwardenError } from '../../errors.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import type { Reason } from '../../reasons.ts';
import {
  CANNOT_LIST_MACHINE_CONFIGS,
  describeImageWait,
  describeMissingConfig,
  describeNotYetRendered,
  describeTwoReboots,
  POLICIES_UNKNOWN,
  PRESUMED_NOT_LAYERED,
  UNDO_UNRECONCILABLE,
} from '../../rollouts/caveats.ts';
import type { Health } from '../../rollouts/health.ts';
import { hasNoConfig, isUpdating } from '../../rollouts/node-state.ts';
import { isPausedByUs } from '../../rollouts/pause/ownership.ts';
import type { Remark } from '../../rollouts/remark.ts';
import { aboutPool, remark, withoutRepeats } from '../../rollouts/remark.ts';
import type { Rollout } from '../../rollouts/rollout.ts';
import { listed, named } from '../../text.ts';
import type { Unrendered } from '../read-unrendered.ts';

/** What goes with a pool's forecast, including what the forecast could not see. */
export function rolloutRemarks(health: Health, unrendered: Unrendered): Remark[] {
  const { pool, rollout } = health;
  const known = rollout instanceof PoolwardenError ? undefined : rollout;
  const all = [
    ...onGaps(health),
    ...onNodes(health),
    ...onRendering(pool, known?.missingConfig, unrendered),
    ...(known?.change ? onChange(pool, known.change) : []),
  ];
  return withoutRepeats(all.filter((each) => each !== false));
}

function note(pool: Pool, reason: Reason, message: string): Remark {
  return remark('note', aboutPool(nameOf(pool)), reason, message);
}

function warning(pool: Pool, reason: Reason, message: string, brief: string): Remark {
  return { ...remark('warning', aboutPool(nameOf(pool)), reason, message), brief };
}

function onGaps({ pool, nodes, rollout, gapInNodes }: Health): (Remark | false)[] {
  const gaps = [gapInNodes, ...(rollout instanceof PoolwardenError ? [rollout] : [rollout.gap, rollout.change?.gap])];
  const sawNoNode = nodes.length === 0 && pool.status.machineCount > 0 && !gapInNodes;
  return [
    ...gaps.map((gap) => !!gap && { ...note(pool, gap.reason, gap.message), gap }),
    sawNoNode &&
      note(
        pool,
        'NotCollected',
        `Poolwarden saw no node of pool ${nameOf(pool)}, so this report relies on the pool's own status.`,
      ),
  ];
}

function onNodes({ pool, nodes, gapInNodes }: Health): (Remark | false)[] {
  const joining = gapInNodes ? [] : nodes.filter(hasNoConfig).map(nameOf);
  const updating = pool.spec.paused ? nodes.filter(isUpdating).map(nameOf) : [];
  return [
    joining.length > 0 &&
      warning(
        pool,
        'NodeWithoutConfig',
        `No current config is recorded on ${named('node', joining, 3)}. Such a node has only just joined the cluster, or its machine-config-daemon is not running.`,
        `${listed(joining, 3)} ${joining.length > 1 ? 'have' : 'has'} no config yet`,
      ),
    isPausedByUs(pool) &&
      warning(
        pool,
        'PoolHeld',
        "Poolwarden paused this pool, and will unpause it when the pool's new image is ready.",
        'paused until its image is ready',
      ),
    updating.length > 0 &&
      warning(
        pool,
        'StillUpdating',
        `The update of ${named('node', updating, 3)} has already begun, and the pause does not stop it.`,
        `${listed(updating, 3)} ${updating.length > 1 ? 'are' : 'is'} still updating`,
      ),
  ];
}

function onRendering(pool: Pool, missingConfig: string | undefined, unrendered: Unrendered): (Remark | false)[] {
  return [
    !pool.spec.configuration.name && note(pool, 'NotYetRendered', 'The pool has no rendered config yet.'),
    !!missingConfig && note(pool, 'RenderedConfigMissing', describeMissingConfig(missingConfig)),
    unrendered === 'forbidden'
      ? note(pool, 'NotCollected', CANNOT_LIST_MACHINE_CONFIGS)
      : unrendered.length > 0 &&
        warning(
          pool,
          'NotYetRendered',
          describeNotYetRendered(unrendered),
          `not yet rendered: ${listed(unrendered, 1)}`,
        ),
  ];
}

function onChange(pool: Pool, change: NonNullable<Rollout['change']>): (Remark | false)[] {
  const { forecast, because, rebootingTwice, pending, gap } = change;
  const refusal = `Nodes cannot apply the change to ${listed(because, 5)}. A node that tries becomes Degraded. ${UNDO_UNRECONCILABLE}`;
  return [
    // `findObstacles` omits this blocker, because the rule `rollout` reports it.
    !!forecast.unreconcilable && {
      ...warning(pool, 'Unreconcilable', refusal, `nodes cannot apply ${listed(because, 2)}`),
      severity: 'blocker',
    },
    !!forecast.waitingFor &&
      warning(pool, 'AwaitingImage', describeImageWait(forecast.waitingFor), 'the image is not ready'),
    rebootingTwice.length > 0 && note(pool, 'RebootsTwice', describeTwoReboots(rebootingTwice)),
    forecast.reboot === null && !gap && note(pool, 'NotCollected', POLICIES_UNKNOWN),
    pending.mayBeLayered && note(pool, 'NotCollected', PRESUMED_NOT_LAYERED),
  ];
}
