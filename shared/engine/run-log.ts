import type { Result } from './report.ts';
import { optionsOf, type RunRequest, triggerOf } from './run-request.ts';
import type { Log } from './runtime.ts';
import type { Outcome } from './verdict.ts';

const LEVELS: Record<Outcome, keyof Log> = {
  failed: 'error',
  blocked: 'warn',
  changed: 'info',
  planned: 'info',
  waiting: 'info',
  // A sweep of a healthy cluster would otherwise write a line for every node.
  unchanged: 'debug',
};

/** One line for each run. The writes appear by name only, as their contents can be large. */
export function logRun(log: Log, result: Result, request: RunRequest): void {
  const writes = result.writes.map(({ verb, kind, namespace, name }) => ({ verb, kind, namespace, name }));
  log[LEVELS[result.outcome]]?.(
    { ...result, writes, ...optionsOf(request), trigger: triggerOf(request) },
    'run finished',
  );
}
