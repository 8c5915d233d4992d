import type { Outcome } from '../ledger/format.ts';
import type { Resource } from '../openshift/meta.ts';
import type { Result } from './report.ts';
import type { Log } from './runtime.ts';

/** The object that an event names. It is only a hint: nothing else in the event is believed. */
export interface ChangedObject {
  resource: Resource;
  name: string;
  namespace: string;
}

export interface ManualRequest {
  /** Without a name, every key runs. */
  name?: string;
  /** Writes nothing at all, not even Events or the ledger. */
  dryRun?: boolean;
  /** Resets the write budget, and nothing else. */
  force?: boolean;
}

/** Why the engine is running. */
export type RunRequest =
  | { kind: 'event'; object: ChangedObject }
  /** A tick of the function's timer. */
  | { kind: 'sweep' }
  /** The key's last plan asked for another look. */
  | { kind: 'look-again' }
  /** A person asked, at the command line or through `POST /retry`. */
  | ({ kind: 'manual' } & ManualRequest);

/** Whether the request runs every key. Its keys then come from the cluster and the ledger, and not from a caller. */
export function coversEveryKey(request: RunRequest): boolean {
  return request.kind === 'sweep' || (request.kind === 'manual' && request.name === undefined);
}

export function optionsOf(request: RunRequest): Pick<ManualRequest, 'dryRun' | 'force'> {
  return request.kind === 'manual' ? { dryRun: request.dryRun, force: request.force } : {};
}

/** The field `trigger` of the log. */
export function triggerOf(request: RunRequest): string {
  if (request.kind === 'event') return `${request.object.resource.kind} ${request.object.name}`;
  return request.kind === 'manual' ? 'retry' : request.kind;
}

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
