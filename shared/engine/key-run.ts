import { KeyRecord } from '../ledger/key-record.ts';
import { Announcer } from './announcer.ts';
import { conclude, overBudget, verdictOfError } from './conclude.ts';
import { attemptOf, converge } from './converge.ts';
import type { KeyTask } from './key-observer.ts';
import { KeyObserver } from './key-observer.ts';
import { noWrites, type Plan } from './plan.ts';
import { presentable, type Result, toResult } from './report.ts';
import { coversEveryKey, optionsOf } from './run-request.ts';
import { logOnFailure, type Runtime } from './runtime.ts';
import { endedIn, type LookAgain, type Verdict } from './verdict.ts';

export interface FinishedRun {
  result: Result;
  /** False if the result's writes were only planned. */
  wasEnforced: boolean;
  lookAgain?: LookAgain;
}

/** Runs one rule for one key: makes the writes or only plans them, and keeps the verdict in the ledger. */
export async function runKey(runtime: Runtime, task: KeyTask): Promise<FinishedRun> {
  const { rule, key, request } = task;
  const { dryRun = false, force = false } = optionsOf(request);
  const record = new KeyRecord(runtime.ledger, rule.name, key);
  const observer = new KeyObserver(runtime, task, record);
  // Observe mode still writes Events and the ledger. A dry run writes nothing.
  const writing = runtime.writer && !dryRun ? { ...runtime, writer: runtime.writer } : undefined;
  const announcer = writing && new Announcer(writing, record);
  const wasEnforced = !!writing && !!announcer && runtime.mode === 'enforce';

  const plan = wasEnforced
    ? await converge(writing, { observer, record, announcer }, force)
    : await preview().catch((error: unknown) => noWrites(verdictOfError(error, runtime.log)));
  const { steps, verdict: standing, milestones = [] } = plan;
  const { deadline, notice } = standing;
  const isOverdue = deadline && record.isOverdue(deadline, runtime.clock.now());
  const present = isOverdue ? { ...deadline.overdue, deadline, notice } : standing;
  const verdict = conclude(present, steps, wasEnforced ? 'changed' : 'planned');
  if (announcer && observer.subject) await logOnFailure(runtime.log, record.about, announcer.catchUp(observer.subject));
  for (const milestone of milestones) await announcer?.announceMilestone(observer.subject, milestone);
  if (announcer) await logOnFailure(runtime.log, record.about, remember(verdict, announcer));
  return {
    result: toResult(rule, key, verdict, steps, observer.snapshot),
    wasEnforced,
    lookAgain: verdict.lookAgain,
  };

  async function preview(): Promise<Plan> {
    const planned = await observer.planFromSharedReads();
    const [step] = planned.steps;
    const refusal = step && !force && record.refusalOf(attemptOf(step), runtime.clock.now());
    return refusal ? noWrites(overBudget(planned, step, refusal)) : planned;
  }

  async function remember(last: Verdict, events: Announcer): Promise<void> {
    const now = runtime.clock.now();
    if (endedIn(last, 'NotFound')) return record.forget(now);
    // Any pod can post an event with a made-up name. So only a key that is known to exist gets a ledger entry.
    if (!observer.subject && !record.exists && !coversEveryKey(request)) return;
    const news = await record.remember({ ...last, message: presentable(last.message) }, now);
    if (news.blocked) await events.announceFinding(observer.subject, 'Warning', news.blocked);
    if (news.noticeSince && last.notice) {
      await events.announceFinding(observer.subject, 'Normal', { ...last.notice, since: news.noticeSince });
    }
  }
}
