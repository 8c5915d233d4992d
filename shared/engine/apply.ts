import { randomUUID } from 'node:crypto';
import type { Writer } from '../cluster/api-writer.ts';
import { hasStatus, PoolwardenError } from '../errors.ts';
import type { Attempt, Refusal } from '../ledger/budget.ts';
import type { KeyRecord } from '../ledger/key-record.ts';
import type { Step } from './plan.ts';
import { logOnFailure, type Runtime } from './runtime.ts';

type Applied =
  /** `overtaken` means that the object has changed since it was read. */
  | { state: 'written' | 'overtaken' }
  | { state: 'over-budget'; refusal: Refusal }
  /** With `unconfirmed`, the answer was lost or unclear, and the write may have been made. */
  | { state: 'refused' | 'unconfirmed'; error: unknown };

export type WritingRuntime = Runtime & { writer: Writer };

export function attemptOf({ write, charge }: Step): Attempt {
  return { id: randomUUID().slice(0, 13), write, charge };
}

/** Makes one write. It is charged to the budget first, and refunded only if it certainly was not made. */
export async function apply({ writer, clock, log }: WritingRuntime, record: KeyRecord, step: Step): Promise<Applied> {
  const attempt = attemptOf(step);
  const refusal = await record.reserve(attempt, clock.now());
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
