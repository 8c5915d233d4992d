import { setTimeout as sleep } from 'node:timers/promises';
import type { Api } from '../cluster/api.ts';
import type { Reader } from '../cluster/reader.ts';
import { SharedReads } from '../cluster/shared-reads.ts';
import { messageOf } from '../errors.ts';
import { KeyRecord } from '../ledger/key-record.ts';
import type { ConfigMap } from '../openshift/core.ts';
import { apply, attemptOf } from './apply.ts';
import { budgetSpent, conclude, decide, verdictOfError } from './conclude.ts';
import { type Notice, recordEvent } from './events.ts';
import { presentable, type Result, toResult } from './report.ts';
import { noWrites, type Plan, type Rule, type Step, type Subject } from './rule.ts';
import type { RunOptions, Runtime } from './runtime.ts';
import { commonVerdict, type Verdict } from './verdict.ts';

/** Enough for ten kubelet configs and a profile step, with conflicts between. */
const MAX_ROUNDS = 20;
const MAX_CONFLICTS = 6;
/** A precondition guards only the object written. Consent and the rest must have been read just now. */
const FRESH_MS = 1000;

/** The reads that a job has made so far. */
export interface FirstReads {
  reads: SharedReads;
  /** In a sweep, the whole ledger. Its keys are known to exist. */
  ledger?: Map<string, ConfigMap>;
}

/** One run of one rule for one key: observe, plan and apply, until the plan is empty. */
export class KeyRun {
  private readonly runtime: Runtime;
  private readonly rule: Rule;
  private readonly key: string;
  private readonly options: RunOptions;
  private readonly record: KeyRecord;
  private readonly written: Step[] = [];
  private subject: Subject | undefined;

  constructor(runtime: Runtime, rule: Rule, key: string, options: RunOptions) {
    this.runtime = runtime;
    this.rule = rule;
    this.key = key;
    this.options = options;
    this.record = new KeyRecord(runtime.cluster?.ledger, rule.name, key);
  }

  async run(first: FirstReads | undefined): Promise<Result> {
    const { cluster, settings, log } = this.runtime;
    const api = this.options.dryRun ? undefined : cluster?.api;
    const enforce = api && settings.mode === 'enforce';
    const { steps, verdict: standing } = await (enforce ? this.converge(api, first) : this.preview(first)).catch(
      (error: unknown) => noWrites(this.failure(error)),
    );
    const writes = enforce ? this.written : steps;
    const verdict = conclude(this.record.afterDeadline(standing, new Date()), writes, enforce ? 'changed' : 'planned');
    if (api) await this.logOnFailure(this.remember(api, verdict, first?.ledger !== undefined));

    const result = toResult(this.rule.name, this.key, verdict, writes);
    const level = verdict.outcome === 'failed' ? 'error' : verdict.outcome === 'blocked' ? 'warn' : 'info';
    const summary = result.writes.map(({ verb, kind, namespace, name }) => ({ verb, kind, namespace, name }));
    log[level]({ ...result, writes: summary, ...this.options }, 'run finished');
    return result;
  }

  private async observeAndPlan(first: FirstReads | undefined, earlier?: Reader): Promise<Plan> {
    const { reader, settings } = this.runtime;
    const scope = { reader: first?.reads ?? new SharedReads(reader), earlier, numaNamespace: settings.numaNamespace };
    const observing = this.rule.observe(this.key, scope);
    // Both must settle first: a failure is remembered on top of the entry as read.
    const [loaded] = await Promise.allSettled([this.record.load(first?.ledger), observing]);
    const snapshot = await observing;
    this.subject = snapshot?.subject;
    if (loaded.status === 'rejected') throw loaded.reason;
    if (!snapshot)
      return noWrites(commonVerdict('NotFound', `Rule ${this.rule.name} finds nothing named ${this.key}.`));
    return decide(this.rule, snapshot, settings.mode, new Date());
  }

  private async preview(first: FirstReads | undefined): Promise<Plan> {
    const plan = await this.observeAndPlan(first);
    const [step] = plan.steps;
    const isSpent = step && !this.options.force && !this.record.canAfford(attemptOf(step), new Date());
    return isSpent ? noWrites(budgetSpent(step)) : plan;
  }

  private async converge(api: Api, first: FirstReads | undefined): Promise<Plan> {
    const lookAgain = (): Promise<Plan> => this.observeAndPlan(undefined, first?.reads);
    let plan = await this.observeAndPlan(first);
    if (plan.steps.length > 0 && first && first.reads.ageMs > FRESH_MS) plan = await lookAgain();
    if (this.options.force) await this.record.resetBudget();

    let conflicts = 0;
    let wasSpent = false;
    for (let round = 0; round < MAX_ROUNDS && conflicts < MAX_CONFLICTS; round++) {
      const [step] = plan.steps;
      if (!step) return plan;
      const applied = await apply(api, this.record, step, (work) => this.logOnFailure(work));
      if (applied.state === 'written') this.written.push(step);
      if (applied.state === 'written' || applied.state === 'unconfirmed') await this.announce(api, step, applied.state);
      if ('error' in applied) {
        const failure = this.failure(applied.error);
        return noWrites({ ...failure, message: `${failure.message} The write: ${step.why.message}` });
      }
      // The first time, look again: another copy may have spent it on this very repair.
      if (applied.state === 'spent' && wasSpent) return noWrites(budgetSpent(step));
      wasSpent = applied.state === 'spent';
      if (applied.state === 'overtaken') await sleep(Math.random() * 20 * conflicts++);
      plan = await lookAgain();
    }
    if (plan.steps.length === 0) return plan;
    return noWrites(
      commonVerdict('KeepsChanging', 'The objects changed under every attempt to write. The next sweep tries again.'),
    );
  }

  /** At once, not at the end of the run: the Event may be the only record of what was deleted. */
  private async announce(api: Api, { write, why, charge }: Step, state: 'written' | 'unconfirmed'): Promise<void> {
    if (charge.followUp && this.written.some((step) => step.write !== write)) return;
    const identity = write.verb === 'create' ? Date.now() : [write.uid, write.resourceVersion, state];
    const message = state === 'written' ? why.message : `The API server did not confirm this write. ${why.message}`;
    await this.notify(api, { type: state === 'written' ? 'Normal' : 'Warning', reason: why.reason, message, identity });
  }

  private async remember(api: Api, verdict: Verdict, isKnownKey: boolean): Promise<void> {
    const now = new Date();
    if (verdict.reason === 'NotFound') return this.record.forget(now);
    // Anyone can post a name, so only one that is known to exist may leave a trace.
    if (!this.subject && !this.record.exists && !isKnownKey) return;
    const blocked = await this.record.remember({ ...verdict, message: presentable(verdict.message) }, now);
    if (!blocked) return;
    // Without a stored entry every run is the first to see it, so there the hour has to tell occasions apart.
    const identity = [this.rule.name, this.record.isStored ? blocked.since : blocked.since.slice(0, 13)];
    await this.notify(api, { type: 'Warning', reason: blocked.reason, message: blocked.message, identity });
  }

  private async notify(api: Api, notice: Notice): Promise<void> {
    if (this.subject) await this.logOnFailure(recordEvent(api, this.subject, notice));
  }

  private failure(error: unknown): Verdict {
    const verdict = verdictOfError(error);
    if (verdict.reason === 'InternalError') this.runtime.log.error({ err: error }, 'unexpected error');
    return verdict;
  }

  private logOnFailure(work: Promise<void>): Promise<void> {
    return work.catch((error: unknown) => {
      this.runtime.log.warn(
        { rule: this.rule.name, key: this.key, error: messageOf(error) },
        'could not keep a record',
      );
    });
  }
}
