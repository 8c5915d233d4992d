import { randomUUID } from 'node:crypto';
import { hasStatus, PoolwardenError } from '../errors.ts';
import type { Attempt, Refusal } from '../ledger/budget.ts';
import type { KeyRecord } from '../ledger/key-record.ts';
import type { Announcer } from './announcer.ts';
import { overBudget, verdictOfError } from './conclude.ts';
import type { KeyObserver } from './key-observer.ts';
import { noWrites, type Plan, type Step } from './plan.ts';
import type { WritingRuntime } from './runtime.ts';
import { logOnFailure } from './runtime.ts';
import { commonVerdict } from './verdict.ts';

/** Enough for ten kubelet configs and a profile step, with conflicts between. */
const MAX_ROUNDS = 20;
const MAX_CONFLICTS = 6;

interface KeyParts {
  observer: KeyObserver;
  record: KeyRecord;
  announcer: Announcer;
}

/** Makes a plan's first write and plans again, until no write is left. Returns the steps made and the last verdict. */
export async function converge(runtime: WritingRuntime, parts: KeyParts, resetsBudget: boolean): Promise<Plan> {
  const steps: Step[] = [];
  const last = await writeUntilDone(runtime, parts, resetsBudget, steps).catch((error: unknown) =>
    noWrites(verdictOfError(error, runtime.log)),
  );
  return { ...last, steps };
}

async function writeUntilDone(
  runtime: WritingRuntime,
  { observer, record, announcer }: KeyParts,
  resetsBudget: boolean,
  written: Step[],
): Promise<Plan> {
  let plan = await observer.planForWriting();
  if (resetsBudget) await record.resetBudget();

  let conflicts = 0;
  let wasOverBudget = false;
  for (let round = 0; round < MAX_ROUNDS && conflicts < MAX_CONFLICTS; round++) {
    const [step] = plan.steps;
    if (!step) break;
    const applied = await apply(runtime, record, step);
    const needsEvent = deservesEvent(step, written);
    if (applied.state === 'written') written.push(step);
    if (needsEvent && (applied.state === 'written' || applied.state === 'unconfirmed')) {
      // Record the Event now and not at the end of the run, because it may be the only record of what was deleted.
      await announcer.announceWrite(observer.subject, step, applied.state);
    }
    if ('error' in applied) {
      const failure = verdictOfError(applied.error, runtime.log);
      return noWrites({
        ...failure,
        message: `${failure.message} Poolwarden was trying to make this change: ${step.why.message}`,
      });
    }
    // The first time, plan again. Another copy of the function may have used the last of the budget for this same repair.
    if (applied.state === 'over-budget' && wasOverBudget) return noWrites(overBudget(plan, step, applied.refusal));
    wasOverBudget = applied.state === 'over-budget';
    if (applied.state === 'overtaken') await runtime.clock.sleep(Math.random() * 20 * conflicts++);
    plan = await observer.planFromNewReads();
  }
  if (plan.steps.length === 0) return plan;
  return noWrites(
    commonVerdict(
      'KeepsChanging',
      'Poolwarden could not write, because something else changed the objects during every try. ' +
        'It tries again at the next event or timed check. If this goes on, find out what keeps changing them.',
    ),
  );
}

/** A follow-up completes a repair that already has its Event. */
function deservesEvent({ isQuiet, charge }: Step, earlier: Step[]): boolean {
  return !isQuiet && (!charge.followUp || earlier.length === 0);
}

type Applied =
  /** `overtaken` means that the object has changed since it was read. */
  | { state: 'written' | 'overtaken' }
  | { state: 'over-budget'; refusal: Refusal }
  /** With `unconfirmed`, the answer was lost or unclear, and the write may have been made. */
  | { state: 'refused' | 'unconfirmed'; error: unknown };

export function attemptOf({ write, charge }: Step): Attempt {
  return { id: randomUUID().slice(0, 13), write, charge };
}

/** Makes one write. It is charged to the budget first, and refunded only if it certainly was not made. */
async function apply({ writer, clock, log }: WritingRuntime, record: KeyRecord, step: Step): Promise<Applied> {
  const attempt = attemptOf(step);
  const reserving = record.reserve(attempt, clock.now());
  const refusal = await (step.holdsBack ? logOnFailure(log, record.about, reserving) : reserving);
  if (refusal) return { state: 'over-budget', refusal };
  try {
    await writer.send(step.write);
  } catch (error) {
    const wasRefused = error instanceof PoolwardenError && error.status !== undefined && error.status < 500;
    if (!wasRefused) return { state: 'unconfirmed', error };
    await logOnFailure(log, record.about, record.refund(attempt));
    return hasStatus(error, 404, 409) ? { state: 'overtaken' } : { state: 'refused', error };
  }
  await logOnFailure(log, record.about, record.confirm(attempt));
  return { state: 'written' };
}
