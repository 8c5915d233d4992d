import type { Finding } from '../ledger/format.ts';
import type { KeyRecord } from '../ledger/key-record.ts';
import type { WritingRuntime } from './apply.ts';
import { type EventText, recordEvent } from './events.ts';
import type { Step } from './plan.ts';
import type { Subject } from './rule.ts';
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

  private async send(subject: Subject | undefined, text: EventText): Promise<void> {
    const { writer, clock, log } = this.runtime;
    if (subject) await logOnFailure(log, this.record.about, recordEvent(writer, subject, text, clock.now()));
  }
}
