import { Reader } from '../cluster/reader.ts';
import type { KeyRecord } from '../ledger/key-record.ts';
import type { LedgerListing } from '../ledger/ledger.ts';
import { recordName } from '../ledger/records.ts';
import type { LedgerStore, StoredEntry } from '../ledger/store.ts';
import { planUnlessOff } from './conclude.ts';
import { checkKey } from './keys.ts';
import { noWrites, type Plan } from './plan.ts';
import type { Rule, Scope, Subject } from './rule.ts';
import type { RunRequest } from './run-request.ts';
import { optionsOf } from './run-request.ts';
import type { Runtime } from './runtime.ts';
import { commonVerdict } from './verdict.ts';

/** The reads that the keys of one event or sweep share. */
export interface SharedReads {
  reader: Reader;
  /** The clock's `elapsedMs` before the first of them was made. */
  startedAtMs: number;
  /** The whole ledger, in a run of every key. */
  ledger?: LedgerListing;
}

/** One run of one rule for one key. */
export interface KeyTask {
  rule: Rule;
  key: string;
  request: RunRequest;
  /** Absent if the run had to wait for another run of the same key, whose writes these reads would not show. */
  shared?: SharedReads;
}

/**
 * A write's precondition protects only the object that is written. So all else that the plan depends on, such as an
 * annotation that gives consent, must have been read within this time.
 */
const FRESH_MS = 1000;

const MAX_TRIES_AT_RECORD = 6;

/** Reads what one key depends on, with its ledger entry, and asks the rule for a plan. It also stores the plan's record. */
export class KeyObserver {
  /** What the rule saw when it last observed the key. */
  snapshot: { subject: Subject } | undefined;
  private readonly runtime: Runtime;
  private readonly task: KeyTask;
  private readonly entry: KeyRecord;
  private readonly record: { store: LedgerStore; name: string; stored?: StoredEntry } | undefined;
  private firstReader: Reader | undefined;

  constructor(runtime: Runtime, task: KeyTask, entry: KeyRecord) {
    this.runtime = runtime;
    this.task = task;
    this.entry = entry;
    this.firstReader = task.shared?.reader;
    const kind = task.rule.record;
    this.record = kind && runtime.records && { store: runtime.records(kind), name: recordName(kind, task.key) };
  }

  get subject(): Subject | undefined {
    return this.snapshot?.subject;
  }

  /** Plans from the reads that the event or sweep has already made. In a long sweep they may be minutes old. */
  async planFromSharedReads(): Promise<Plan> {
    const { shared } = this.task;
    if (!shared) return this.planFromNewReads();
    const plan = await this.observeAndPlan(shared.reader, shared.ledger);
    return this.mustStoreRecord(plan) ? this.planFromNewReads() : plan;
  }

  /**
   * A record is stored only from here, where it is read before the cluster. So a pod that saw an older state of the
   * cluster can never overwrite what another pod has recorded.
   */
  async planFromNewReads(): Promise<Plan> {
    const { objects, isCommand } = this.runtime;
    for (let tries = 0; tries < MAX_TRIES_AT_RECORD; tries++) {
      const reader = this.firstReader?.fresh() ?? new Reader(objects, { isCommand });
      this.firstReader ??= reader;
      const plan = await this.observeAndPlan(reader);
      if (!this.record || !this.mustStoreRecord(plan)) return plan;
      const { store, name, stored } = this.record;
      const swap = await store.swap(name, stored, plan.record ?? undefined).catch((error: unknown) => {
        if (!plan.steps[0]?.holdsBack) throw error;
      });
      if (swap?.state !== 'conflict') return plan;
    }
    const message =
      `Poolwarden could not update its own ConfigMap ${this.record?.name}, because something else changed it during ` +
      `each of ${MAX_TRIES_AT_RECORD} tries. It tries again at the next event or timed check.`;
    return noWrites(commonVerdict('KeepsChanging', message));
  }

  /** Plans from the shared reads. If the plan has writes and those reads are old, it plans again from new ones. */
  async planForWriting(): Promise<Plan> {
    const { shared } = this.task;
    const plan = await this.planFromSharedReads();
    const isStale = shared && this.runtime.clock.elapsedMs() - shared.startedAtMs > FRESH_MS;
    return plan.steps.length > 0 && isStale ? this.planFromNewReads() : plan;
  }

  private mustStoreRecord({ record }: Plan): boolean {
    return record !== undefined && !!this.runtime.writer && !optionsOf(this.task.request).dryRun;
  }

  private async observeAndPlan(reader: Reader, ledger?: LedgerListing): Promise<Plan> {
    const { rule, key } = this.task;
    const { mode, clock, settings } = this.runtime;
    const loading = this.entry.load(ledger);
    const readingRecord = this.readRecord();
    const observing = readingRecord
      .catch(() => undefined)
      .then((record) => {
        checkKey(key, rule.keyKind);
        return rule.observe(key, { reader, settings, record });
      });
    // Wait for all, even if one fails. The failure is stored in the ledger entry, which must have been read by then.
    const reads = await Promise.allSettled([loading, readingRecord, observing]);
    const snapshot = await observing;
    this.snapshot = snapshot;
    const plan = snapshot
      ? planUnlessOff(rule, snapshot, mode, clock.now())
      : noWrites(commonVerdict('NotFound', `The rule ${rule.name} finds nothing named ${key}.`));
    const failed = reads.find((read) => read.status === 'rejected');
    if (!failed) return plan;
    if (!plan.steps[0]?.holdsBack) throw failed.reason;
    return { ...plan, record: undefined };
  }

  private async readRecord(): Promise<Scope['record']> {
    if (!this.record) return undefined;
    this.record.stored = await this.record.store.get(this.record.name);
    return { stored: this.record.stored };
  }
}
