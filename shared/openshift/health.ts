import * as z from 'zod';
import { Pods, WholeNodes, wholeNode } from './core.ts';
import type { Kind } from './meta.ts';
import { count, listOf, metadata, section, stringMap, text } from './meta.ts';

// What shows the health of a node after its update. These schemas keep little, because a run may read many objects.

const watchedNode = z.object({
  ...wholeNode.shape,
  status: section({
    conditions: listOf(z.object({ type: text, status: text, lastTransitionTime: text, lastHeartbeatTime: text })),
    nodeInfo: section({ bootID: text }),
    allocatable: z.record(z.string(), z.coerce.string()).nullish(),
  }),
});
export type WatchedNode = z.output<typeof watchedNode>;
export const WatchedNodes: Kind<WatchedNode> = { ...WholeNodes, schema: watchedNode, view: 'health' };

/** The devices and the sizes of huge pages of which a node has any. */
export function devicesOf({ status }: WatchedNode): string[] {
  return Object.entries(status.allocatable ?? {})
    .filter(([name, amount]) => (name.includes('/') || name.startsWith('hugepages-')) && Number.parseFloat(amount) > 0)
    .map(([name]) => name)
    .sort();
}

const container = z.object({
  restartCount: count,
  state: section({ waiting: z.object({ reason: text }).nullish() }),
  lastState: section({ terminated: z.object({ startedAt: text, finishedAt: text }).nullish() }),
});

/** Of the spec only the node's name is kept, and of the metadata no annotation. Both can hold secrets. */
const watchedPod = z.object({
  metadata: metadata.extend({
    annotations: z
      .unknown()
      .optional()
      .transform(() => ({})),
  }),
  spec: section({ nodeName: text }),
  status: section({
    phase: text,
    startTime: text,
    conditions: listOf(z.object({ type: text, status: text, lastTransitionTime: text })),
    initContainerStatuses: listOf(container),
    containerStatuses: listOf(container),
  }),
});
export type WatchedPod = z.output<typeof watchedPod>;
export const WatchedPods: Kind<WatchedPod> = { ...Pods, schema: watchedPod, view: 'health' };

/** One entry of Alertmanager's answer to `GET /api/v2/alerts`. */
export const alert = z.object({
  fingerprint: z.string(),
  labels: stringMap,
  startsAt: text,
  status: section({ state: text }),
});
export type Alert = z.output<typeof alert>;
