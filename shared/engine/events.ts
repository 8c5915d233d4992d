import type { Writer } from '../cluster/api-writer.ts';
import { create } from '../cluster/planned-writes.ts';
import { digest } from '../data.ts';
import { hasStatus } from '../errors.ts';
import type { Resource } from '../openshift/meta.ts';
import { clip, printable } from '../text.ts';
import type { Subject } from './rule.ts';

export const Events: Resource = { apiVersion: 'v1', kind: 'Event', plural: 'events', namespaced: true };
/** Where Kubernetes keeps the Events of cluster-scoped objects. Those of any other object go into its namespace. */
export const EVENT_NAMESPACE = 'default';

export interface EventText {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
  /** Texts with the same identity become one Event, even if two pods of a function send them. */
  identity: unknown;
}

export async function recordEvent(
  writer: Writer,
  { resource, object }: Subject,
  text: EventText,
  time: Date,
): Promise<void> {
  const { name, namespace, uid } = object.metadata;
  const now = time.toISOString();
  const prefix = name.slice(0, 200).replace(/[.-]+$/, '');
  const event = {
    metadata: {
      name: `${prefix}.${digest([uid, text.reason, text.identity])}`,
      namespace: namespace || EVENT_NAMESPACE,
    },
    involvedObject: { apiVersion: resource.apiVersion, kind: resource.kind, name, namespace, uid },
    type: text.type,
    reason: text.reason,
    message: clip(printable(text.message), 1024),
    source: { component: 'poolwarden' },
    reportingComponent: 'poolwarden',
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
  try {
    await writer.send(create(Events, event));
  } catch (error) {
    if (!hasStatus(error, 409)) throw error;
  }
}
