import { MINUTE_MS } from '../clock.ts';
import { hasOpenDrainRequest, mcoAnnotation, type Node, type WholeNode } from '../openshift/core.ts';
import { nameOf } from '../openshift/meta.ts';

/** Why a node cannot take an update. `since` is empty where the node does not say. */
export interface Unavailability {
  why: string;
  since: string;
}

/** A node that has only just joined names no config yet. */
export function hasNoConfig(node: Node): boolean {
  return mcoAnnotation(node, 'currentConfig') === '';
}

/** Whether the node's daemon has given up on its config. */
export function isFailing(node: Node): boolean {
  return ['Degraded', 'Unreconcilable'].includes(mcoAnnotation(node, 'state'));
}

/** Whether the node has been told to move to another config or image than it runs. */
export function isSent(node: Node): boolean {
  const desiredConfig = mcoAnnotation(node, 'desiredConfig');
  const hasNewConfig = desiredConfig !== '' && desiredConfig !== mcoAnnotation(node, 'currentConfig');
  // A node is sent out of image mode by removing its `desiredImage`.
  return hasNewConfig || mcoAnnotation(node, 'desiredImage') !== mcoAnnotation(node, 'currentImage');
}

/** Whether the node is at work on an update, and has neither finished nor failed. */
export function isUpdating(node: Node): boolean {
  return !isFailing(node) && (isSent(node) || !['', 'Done'].includes(mcoAnnotation(node, 'state')));
}

/** Whether the node's update has failed, so that a new target takes its place. A request for a drain still stands. */
export function maySkipUpdate(node: Node): boolean {
  return isFailing(node) && !hasOpenDrainRequest(node) && !/failed to drain node/i.test(mcoAnnotation(node, 'reason'));
}

/** Whether the node's update has come as far as the reboot, if it needs one. */
export function mayHaveRebooted(node: Node): boolean {
  const isDrained = mcoAnnotation(node, 'desiredDrain').startsWith('drain-') && !hasOpenDrainRequest(node);
  return isDrained || mcoAnnotation(node, 'post-config-action') === 'Rebooting';
}

/** A node with no conditions counts as ready. */
export function whyNotReady({ status }: WholeNode): Unavailability | undefined {
  const found = status.conditions.find(({ type, status }) => type === 'Ready' && status !== 'True');
  return found && { why: 'is not ready', since: found.lastTransitionTime };
}

const MUST_BE_FALSE = new Map([
  ['DiskPressure', 'is short of disk space'],
  ['NetworkUnavailable', 'has no network'],
]);

/**
 * Why the Machine Config Operator treats a node as unavailable. Such a node counts against `maxUnavailable`, and is not
 * updated.
 */
export function whyUnavailable(node: WholeNode): Unavailability | undefined {
  const troubles = node.status.conditions.flatMap(({ type, status, lastTransitionTime }) => {
    const why = MUST_BE_FALSE.get(type);
    return why && status !== 'False' ? [{ why, since: lastTransitionTime }] : [];
  });
  return whyNotReady(node) ?? troubles[0] ?? cordonOf(node);
}

export const CORDONED = 'is cordoned';

function cordonOf(node: WholeNode): Unavailability | undefined {
  if (!node.spec.unschedulable) return undefined;
  // A node that has just rebooted was cordoned for its update, and has not been idle since then.
  return { why: CORDONED, since: cordonedAt(node) && ([cordonedAt(node), readyChangedAt(node)].sort()[1] ?? '') };
}

/** Empty if the node does not say. */
function cordonedAt({ spec }: WholeNode): string {
  return spec.taints.find(({ key }) => key === 'node.kubernetes.io/unschedulable')?.timeAdded ?? '';
}

export function readyChangedAt({ status }: WholeNode): string {
  return status.conditions.find(({ type }) => type === 'Ready')?.lastTransitionTime ?? '';
}

/** A node that is in the middle of an update. Public, as an entry of `underWay` in `-o json`. */
export interface NodePhase {
  name: string;
  phase: 'draining' | 'applying' | 'rebooting' | 'not ready' | 'uncordoning';
  /** Null if the node does not show it. An `applying` node has been so at least since then. */
  since: string | null;
  degraded: boolean;
}

/** Undefined for a node that is done, or has not been chosen yet. */
export function phaseOf(node: WholeNode): NodePhase | undefined {
  if (!isSent(node) && !isUpdating(node) && !hasOpenDrainRequest(node)) return undefined;
  const [phase, since] = phaseAndTime(node);
  return { name: nameOf(node), phase, since: Date.parse(since) ? since : null, degraded: isFailing(node) };
}

function phaseAndTime(node: WholeNode): [NodePhase['phase'], string] {
  const request = hasOpenDrainRequest(node) ? mcoAnnotation(node, 'desiredDrain') : '';
  if (request.startsWith('drain-')) return ['draining', cordonedAt(node)];
  // Only a node that has rebooted since its cordon shows when it began to wait for the uncordon.
  if (request.startsWith('uncordon-'))
    return ['uncordoning', cordonedAt(node) && readyChangedAt(node) > cordonedAt(node) ? readyChangedAt(node) : ''];
  if (whyNotReady(node)) return ['not ready', readyChangedAt(node)];
  if (mcoAnnotation(node, 'post-config-action') === 'Rebooting') return ['rebooting', ''];
  const byController = node.metadata.managedFields.find(({ manager }) => manager === 'machine-config-controller');
  return ['applying', byController?.time ?? ''];
}

/** A kubelet reports at least every five minutes. */
const LONGEST_SILENCE_MS = 10 * MINUTE_MS;

/**
 * About when a dump was saved: the last heartbeat of a ready node. Without it, every dump of a healthy rollout would
 * look stalled an hour later. Null if no heartbeat is recent enough for the phases in the dump.
 */
export function timeOfDump(nodes: WholeNode[], underWay: NodePhase[]): string | null {
  const heartbeats = nodes
    .flatMap(({ status }) => status.conditions)
    .flatMap(({ type, status, lastHeartbeatTime }) => (type === 'Ready' && status === 'True' ? lastHeartbeatTime : []));
  const last = heartbeats
    .filter((time) => Date.parse(time))
    .sort()
    .at(-1);
  const isStale = underWay.some(({ since }) => Date.parse(since ?? '') - Date.parse(last ?? '') > LONGEST_SILENCE_MS);
  return last && !isStale ? last : null;
}
