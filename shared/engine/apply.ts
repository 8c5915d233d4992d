import { randomUUID } from 'node:crypto';
import type { Api } from '../cluster/api.ts';
import { send } from '../cluster/api-writer.ts';
import { hasStatus, PoolwardenError } from '../errors.ts';
import type { Attempt } from '../ledger/budget.ts';
import type { KeyRecord } from '../ledger/key-record.ts';
import type { Step } from './rule.ts';

export type Applied =
  | { state: 'written' | 'overtaken' | 'spent' }
  /** With `unconfirmed`, the answer was lost or unclear, and the write may have landed. */
  | { state: 'refused' | 'unconfirmed'; error: unknown };

export function attemptOf({ write, charge }: Step): Attempt {
  return { id: randomUUID().slice(0, 13), write, charge };
}

/** Reserves, writes and settles. `logOnFailure` takes the bookkeeping whose failure must not hide what became of the write. */
export async function apply(
  api: Api,
  record: KeyRecord,
  step: Step,
  logOnFailure: (work: Promise<void>) => Promise<void>,
): Promise<Applied> {
  const attempt = attemptOf(step);
  if (!(await record.reserve(attempt, new Date()))) return { state: 'spent' };
  try {
    await send(api, step.write);
  } catch (error) {
    const wasRefused = error instanceof PoolwardenError && error.status !== undefined && error.status < 500;
    if (!wasRefused) return { state: 'unconfirmed', error };
    await logOnFailure(record.refund(attempt));
    return hasStatus(error, 404, 409) ? { state: 'overtaken' } : { state: 'refused', error };
  }
  await logOnFailure(record.confirm(attempt));
  return { state: 'written' };
}
