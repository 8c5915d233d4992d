import type { Result } from './report.ts';
import { optionsOf, type RunRequest, triggerOf } from './run-request.ts';
import type { Log } from './runtime.ts';

/** One line for each run. The writes appear by name only, as their contents can be large. */
export function logRun(log: Log, result: Result, request: RunRequest): void {
  const level = result.outcome === 'failed' ? 'error' : result.outcome === 'blocked' ? 'warn' : 'info';
  const writes = result.writes.map(({ verb, kind, namespace, name }) => ({ verb, kind, namespace, name }));
  log[level]({ ...result, writes, ...optionsOf(request), trigger: triggerOf(request) }, 'run finished');
}
