import { hasOpenDrainRequest, mcoAnnotation, type Node } from '../../openshift/core.ts';
import { isTrue, nameOf } from '../../openshift/meta.ts';
import { isPassingFault, type Pool } from '../../openshift/pools.ts';
import type { StallReason } from '../../reasons.ts';
import { counted, quoted, shellWord } from '../../text.ts';
import { NORMALLY_PASSES, READ_CONTROLLER_LOG } from '../caveats.ts';
import type { Health } from '../health.ts';
import { atOnce, hasBadMaxUnavailable } from '../node-order.ts';
import { isFailing, isUpdating, mayHaveRebooted } from '../node-state.ts';
import { aboutNode, aboutPool, mentions, type Remark, stall } from '../remark.ts';
import { daemonLog } from '../stalls/cure.ts';
import { cureOf, recogniseStall, stallWithout } from '../stalls/recognise.ts';
import { isTooLongForBoot } from './nodes.ts';

/** How an error from the cluster is put into a message. */
export type Quote = typeof quoted;

export function degradedNodes(health: Health, now: Date, quote: Quote): Remark<StallReason>[] {
  const { pool, nodes, notReady } = health;
  return nodes.filter(isFailing).map((node) => {
    const name = nameOf(node);
    const state = mcoAnnotation(node, 'state');
    const reason = mcoAnnotation(node, 'reason');
    const down = notReady.get(name);
    // The state and the reason stay as they are while the node tries again, even through a reboot.
    const isLost = down && mayHaveRebooted(node) && isTooLongForBoot(down.since, now);
    const known = isLost ? 'NodeNotBack' : recogniseStall(node, pool);
    const doubt = down ? ' It is also not ready, so that reason may be out of date, and you may need its console.' : '';
    // Since 4.11 the controller drains the nodes, and only its log names the pod that cannot be evicted.
    const log = /drain/i.test(quoted(reason)) ? READ_CONTROLLER_LOG : daemonLog({ node: name });
    const message = `Node ${name} is ${state} (${quote(reason)}).${doubt}${known ? '' : ` To read the log: ${log}`}`;
    const blocker = stall(aboutNode(name), 'NodeDegraded', `${name} is ${state}: ${quote(reason, 110)}`, message);
    return known ? { ...blocker, cure: cureOf(known, node, health) } : blocker;
  });
}

export function nodesWithoutConfig(health: Health): Remark<StallReason>[] {
  const { pool, nodes, missingConfigs } = health;
  const target = pool.spec.configuration.name;
  return missingConfigs.flatMap((config): Remark<StallReason>[] => {
    const names = (node: Node): boolean =>
      ['currentConfig', 'desiredConfig'].some((key) => mcoAnnotation(node, key) === config);
    const [node, ...others] = nodes.filter(names);
    // If the pool's target is deleted, the operator normally renders it again within seconds.
    const wait = config === target ? { about: `render of ${config}` } : undefined;
    if (!node) {
      const message = describeMissingTarget(pool, config);
      const brief = 'the target config does not exist';
      return [{ ...stall({ kind: 'MachineConfig', name: config }, 'NodeConfigMissing', brief, message), wait }];
    }
    const who =
      others.length > 0
        ? `Node ${nameOf(node)} and ${counted(others.length, 'other node')} refer to`
        : `Node ${nameOf(node)} refers to`;
    const message = `${who} MachineConfig ${config}, which does not exist. A node cannot update without that MachineConfig.`;
    const brief = `${nameOf(node)} refers to a config that does not exist`;
    const cure = cureOf(stallWithout(config, node, pool), node, health);
    return [{ ...stall(aboutNode(nameOf(node)), 'NodeConfigMissing', brief, message), wait, cure }];
  });
}

/** The faults that the pool's own status reports. A fault is left out if a blocker in `known` already describes it. */
export function degradedPool(pool: Pool, known: Remark<StallReason>[], quote: Quote): Remark<StallReason>[] {
  const { degradedMachineCount } = pool.status;
  const counts =
    degradedMachineCount > 0
      ? [{ type: 'NodeDegraded', reason: '', message: `${counted(degradedMachineCount, 'node')} degraded` }]
      : [];
  const faults = faultsOf(pool).length > 0 ? faultsOf(pool) : counts;
  const name = nameOf(pool);
  return faults.flatMap(({ type, reason, message }): Remark<StallReason>[] => {
    const isAboutNodes = type === 'NodeDegraded' || (type === 'Degraded' && !message);
    if (isAboutNodes && mentions(known, 'NodeDegraded')) return [];
    if (type.endsWith('BuildDegraded') && mentions(known, 'BuildFailed')) return [];
    const error = quote(message || reason);
    const cannotRender = type === 'RenderDegraded';
    const brief = `${cannotRender ? 'cannot render' : type}: ${error}`;
    const stalled = (rest: string): Remark<StallReason> =>
      stall(
        aboutPool(name),
        cannotRender ? 'RenderDegraded' : 'PoolDegraded',
        brief,
        `Pool ${name} has the condition ${type} (${error}). ${rest}`,
      );
    if (isPassing({ type, message }, pool)) return [{ ...stalled(NORMALLY_PASSES), wait: waitForRecovery(pool, type) }];
    const effect = cannotRender
      ? 'No later change reaches its nodes until the MachineConfig at fault is corrected or deleted. '
      : '';
    return [stalled(`${effect}To see the details: oc describe machineconfigpool ${shellWord(name)}`)];
  });
}

function waitForRecovery({ status }: Pool, type: string): Remark['wait'] {
  // `Degraded` has been true since its cause began. It has outlived that cause only since another condition changed.
  const related = status.conditions.filter((each) =>
    type === 'Degraded' ? each.type.endsWith(type) : each.type === type,
  );
  const times = related.map(({ lastTransitionTime }) => lastTransitionTime);
  return { about: `end of ${type}`, since: times.every(Boolean) ? times.sort().at(-1) : undefined };
}

/**
 * The pool's true conditions that report a fault. `Degraded` only sums up the others, so it is returned only when it is
 * the only one.
 */
export function faultsOf({ status }: Pool): Pool['status']['conditions'] {
  const faults = status.conditions.filter(({ type, status }) => type.endsWith('Degraded') && status === 'True');
  return faults.length > 1 ? faults.filter(({ type }) => type !== 'Degraded') : faults;
}

/** Whether one of `faultsOf` is the operator's own, and normally ends within seconds. */
function isPassing({ type, message }: { type: string; message: string }, { status }: Pool): boolean {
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

function describeMissingTarget(pool: Pool, config: string): string {
  return (
    `MachineConfig ${config}, the target of pool ${nameOf(pool)}, does not exist, so no node can update. The Machine ` +
    `Config Operator normally renders it again within seconds. To see why it has not: ${READ_CONTROLLER_LOG}`
  );
}
