import { Reader } from '../cluster/reader.ts';
import type { KeyRecord } from '../ledger/key-record.ts';
import type { LedgerListing } from '../ledger/ledger.ts';
import { planUnlessOff } from './conclude.ts';
import type { KeyTask } from './key-task.ts';
import { checkKey } from './keys.ts';
import { noWrites, type Plan } from './plan.ts';
import type { Subject } from './rule.ts';
import type { Runtime } from './runtime.ts';
import { commonVerdict } from './verdict.ts';

/**
 * A write's precondition protects only the object that is written. So all else that the plan depends on, such as an
 * annotation that gives consent, must have been read within this time.
 */
const FRESH_MS = 1000;

/** Reads what one key depends on, with its ledger entry, and asks the rule for a plan. */
export class KeyObserver {
  /** What the rule saw when it last observed the key. */
  snapshot: { subject: Subject } | undefined;
  private readonly runtime: Runtime;
  private readonly task: KeyTask;
  private readonly record: KeyRecord;
  private firstReader: Reader | undefined;

  constructor(runtime: Runtime, task: KeyTask, record: KeyRecord) {
    this.runtime = runtime;
    this.task = task;
    this.record = record;
    this.firstReader = task.shared?.reader;
  }

  get subject(): Subject | undefined {
    return this.snapshot?.subject;
  }

  /** Plans from the reads that the event or sweep has already made. In a long sweep they may be minutes old. */
  planFromSharedReads(): Promise<Plan> {
    const { shared } = this.task;
    return shared ? this.observeAndPlan(shared.reader, shared.ledger) : this.planFromNewReads();
  }

  planFromNewReads(): Promise<Plan> {
    const { objects, isCommand } = this.runtime;
    const reader = this.firstReader?.fresh() ?? new Reader(objects, { isCommand });
    this.firstReader ??= reader;
    return this.observeAndPlan(reader);
  }

  /** Plans from the shared reads. If the plan has writes and those reads are old, it plans again from new ones. */
  async planForWriting(): Promise<Plan> {
    const { shared } = this.task;
    const plan = await this.planFromSharedReads();
    const isStale = shared && this.runtime.clock.elapsedMs() - shared.startedAtMs > FRESH_MS;
    return plan.steps.length > 0 && isStale ? this.planFromNewReads() : plan;
  }

  private async observeAndPlan(reader: Reader, ledger?: LedgerListing): Promise<Plan> {
    const { rule, key } = this.task;
    const { settings, histories, mode, clock } = this.runtime;
    const observing = Promise.resolve().then(() => {
      checkKey(key, rule.keyKind);
      return rule.observe(key, { reader, settings, histories });
    });
    // Wait for both, even if one fails. The failure is stored in the ledger entry, which must have been read by then.
    const [loaded] = await Promise.allSettled([this.record.load(ledger), observing]);
    const snapshot = await observing;
    this.snapshot = snapshot;
    if (loaded.status === 'rejected') throw loaded.reason;
    if (!snapshot) return noWrites(commonVerdict('NotFound', `The rule ${rule.name} finds nothing named ${key}.`));
    return planUnlessOff(rule, snapshot, mode, clock.now());
  }
}
