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

/** Stands in the place of a value that could not be read. `gap` says why. */
export class Unknown {
  // Many a value has a `gap` too. This keeps the compiler from taking it for an unknown one.
  declare private readonly isUnknown: true;
  readonly gap: PoolwardenError;

  constructor(gap: PoolwardenError) {
    this.gap = gap;
  }
}

/** For a read that only adds detail to a report. Data that is missing or damaged is `Unknown`, and stops no write. */
export async function orUnknown<T>(read: () => Promise<T>): Promise<T | Unknown> {
  try {
    return await read();
  } catch (error) {
    if (hasReason(error, 'NotCollected', 'BadData')) return new Unknown(error);
    throw error;
  }
}

/** The value, or undefined if it is unknown. */
export function ifKnown<T>(value: T | Unknown): T | undefined {
  return value instanceof Unknown ? undefined : value;
}
