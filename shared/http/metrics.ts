import { Counter, Histogram, Registry } from 'prom-client';
import type { FinishedRun } from '../engine/key-run.ts';

/** No label holds a key or anything else that a caller chooses. */
export class Metrics {
  readonly registry = new Registry();
  private readonly runs = new Counter({
    name: 'poolwarden_runs_total',
    help: 'How often a rule has checked one object.',
    labelNames: ['rule', 'outcome', 'reason'],
    registers: [this.registry],
  });
  private readonly writes = new Counter({
    name: 'poolwarden_writes_total',
    help: 'Writes made to the cluster. Events and the records that Poolwarden keeps for itself are not counted.',
    labelNames: ['rule', 'verb', 'kind'],
    registers: [this.registry],
  });
  private readonly requests = new Histogram({
    name: 'poolwarden_request_duration_seconds',
    help: 'Time to answer an event or a manual call.',
    labelNames: ['route', 'status'],
    buckets: [0.01, 0.05, 0.25, 1, 5, 30],
    registers: [this.registry],
  });

  countRun({ result: { rule, outcome, reason, writes }, wasEnforced }: FinishedRun): void {
    this.runs.inc({ rule, outcome, reason });
    if (wasEnforced) for (const { verb, kind } of writes) this.writes.inc({ rule, verb, kind });
  }

  countRequest(route: string, status: number, seconds: number): void {
    this.requests.observe({ route, status }, seconds);
  }
}
