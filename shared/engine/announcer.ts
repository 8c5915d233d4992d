import { DAY_MS } from '../clock.ts';
import type { Writer } from '../cluster/api-writer.ts';
import { create } from '../cluster/planned-writes.ts';
import { digest } from '../data.ts';
import { hasStatus } from '../errors.ts';
import type { EventText, Finding } from '../ledger/format.ts';
import type { KeyRecord } from '../ledger/key-record.ts';
import type { Resource } from '../openshift/meta.ts';
import { clip, printable } from '../text.ts';
import type { Milestone, Step } from './plan.ts';
import type { Subject } from './rule.ts';
import type { WritingRuntime } from './runtime.ts';
import { logOnFailure } from './runtime.ts';

/** Decides what the Kubernetes Events of one key say, and which of them are the same Event. */
export class Announcer {
  private readonly runtime: WritingRuntime;
  private readonly record: KeyRecord;

  constructor(runtime: WritingRuntime, record: KeyRecord) {
    this.runtime = runtime;
    this.record = record;
  }

  announceWrite(subject: Subject | undefined, { write, why }: Step, state: 'written' | 'unconfirmed'): Promise<void> {
    const identity =
      write.verb === 'create' ? this.runtime.clock.now().getTime() : [write.uid, write.resourceVersion, state];
    const message = state === 'written' ? why.message : `The API server did not confirm this write. ${why.message}`;
    return this.send(subject, {
      type: state === 'written' ? 'Normal' : 'Warning',
      reason: why.reason,
      message,
      identity,
    });
  }

  announceFinding(
    subject: Subject | undefined,
    type: EventText['type'],
    { reason, message, since }: Pick<Finding, 'reason' | 'message' | 'since'>,
  ): Promise<void> {
    // Without a ledger entry, every run takes the finding for new. The hour then limits it to one Event an hour.
    const hour = since.slice(0, 13);
    const identity = [this.record.about.rule, this.record.isStored ? since : hour];
    return this.send(subject, { type, reason, message, identity });
  }

  announceMilestone(subject: Subject | undefined, milestone: Milestone): Promise<void> {
    return this.send(subject, { type: 'Normal', ...milestone });
  }

  /** Sends the Events that an earlier run could not. It stops at the first that is refused again, and gives up after a day. */
  async catchUp(subject: Subject): Promise<void> {
    for (const event of this.record.unsent) {
      const ageMs = this.runtime.clock.now().getTime() - Date.parse(event.at);
      if (ageMs < DAY_MS) await recordEvent(this.runtime.writer, subject, event);
      await this.record.markSent(event);
    }
  }

  private async send(subject: Subject | undefined, text: Omit<EventText, 'at'>): Promise<void> {
    if (!subject) return;
    const { writer, clock, log } = this.runtime;
    const event = { ...text, message: clip(printable(text.message), 1024), at: clock.now().toISOString() };
    const sending = recordEvent(writer, subject, event).catch(async (error: unknown) => {
      await this.record.keepUnsent(event);
      throw error;
    });
    await logOnFailure(log, this.record.about, sending);
  }
}

export const Events: Resource = { apiVersion: 'v1', kind: 'Event', plural: 'events', namespaced: true };
/** Where Kubernetes keeps the Events of cluster-scoped objects. Those of any other object go into its namespace. */
export const EVENT_NAMESPACE = 'default';
/** Public. An ApiServerSource can select Events only by a label. */
const EVENT_LABELS = { 'poolwarden.dev/event': 'true' };

export async function recordEvent(writer: Writer, { resource, object }: Subject, text: EventText): Promise<void> {
  const { name, namespace, uid } = object.metadata;
  const prefix = name.slice(0, 200).replace(/[.-]+$/, '');
  const event = {
    metadata: {
      name: `${prefix}.${digest([uid, text.reason, text.identity])}`,
      namespace: namespace || EVENT_NAMESPACE,
      labels: EVENT_LABELS,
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
