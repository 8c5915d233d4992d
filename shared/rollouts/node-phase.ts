import { MINUTE_MS } from '../clock.ts';
import { hasOpenDrainRequest, mcoAnnotation, type WholeNode } from '../openshift/core.ts';
import { nameOf } from '../openshift/meta.ts';
import { cordonedAt, isFailing, isSent, isUpdating, readyChangedAt, whyNotReady } from './node-state.ts';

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
