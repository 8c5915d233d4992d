/** Every error that Poolwarden raises. `reason` is CamelCase, and `status` is the API server's answer, if any. */
export class PoolwardenError extends Error {
  readonly reason: string;
  readonly status: number | undefined;

  constructor(reason: string, message: string, status?: number) {
    super(message);
    this.reason = reason;
    this.status = status;
  }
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
    if (error instanceof PoolwardenError && ['NotCollected', 'BadData'].includes(error.reason)) return error;
    throw error;
  }
}
