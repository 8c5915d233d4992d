import type { Writer } from '../cluster/api-writer.ts';
import { create } from '../cluster/planned-writes.ts';
import { digest } from '../data.ts';
import { hasStatus } from '../errors.ts';
import type { EventText } from '../ledger/format.ts';
import type { Resource } from '../openshift/meta.ts';
import type { Subject } from './rule.ts';

export const Events: Resource = { apiVersion: 'v1', kind: 'Event', plural: 'events', namespaced: true };
/** Where Kubernetes keeps the Events of cluster-scoped objects. Those of any other object go into its namespace. */
export const EVENT_NAMESPACE = 'default';

export async function recordEvent(writer: Writer, { resource, object }: Subject, text: EventText): Promise<void> {
  const { name, namespace, uid } = object.metadata;
  const prefix = name.slice(0, 200).replace(/[.-]+$/, '');
  const event = {
    metadata: {
      name: `${prefix}.${digest([uid, text.reason, text.identity])}`,
      namespace: namespace || EVENT_NAMESPACE,
    },
    involvedObject: { apiVersion: resource.apiVersion, kind: resource.kind, name, namespace, uid },
    type: text.type,
    reason: text.reason,
    message: text.message,
    source: { component: 'poolwarden' },
    reportingComponent: 'poolwarden',
    firstTimestamp: text.at,
    lastTimestamp: text.at,
    count: 1,
  };
  try {
    await writer.send(create(Events, event));
  } catch (error) {
    if (!hasStatus(error, 409)) throw error;
  }
}
