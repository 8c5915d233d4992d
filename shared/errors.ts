import type { ErrorReason } from './reasons.ts';

/** Every error that Poolwarden raises. `status` is the API server's answer, if any. */
export class PoolwardenError extends Error {
  readonly reason: ErrorReason;
  readonly status: number | undefined;

  constructor(reason: ErrorReason, message: string, options: ErrorOptions & { status?: number } = {}) {
    super(message, options);
    this.reason = reason;
    this.status = options.status;
  }
}

export function hasReason(error: unknown, ...reasons: ErrorReason[]): error is PoolwardenError {
  return error instanceof PoolwardenError && reasons.includes(error.reason);
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof PoolwardenError && error.status !== undefined && statuses.includes(error.status);
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}

/** The first problem that zod found, as `path: message`. */
export function firstIssue(error: { issues: { path: PropertyKey[]; message: string }[] }): string {
  const [issue] = error.issues;
  return [issue?.path.join('.'), issue?.message].filter(Boolean).join(': ');
}

/**
 * For a read that only adds detail to a report. If the data is missing or damaged, the error is returned instead of
 * thrown, so that it stops no write.
 */
export async function orUnknown<T>(read: () => Promise<T>): Promise<T | PoolwardenError> {
  try {
    return await read();
  } catch (error) {
    if (hasReason(error, 'NotCollected', 'BadData')) return error;
    throw error;
  }
}
