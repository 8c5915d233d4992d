import * as z from 'zod';
import { OUTCOMES } from '../ledger/format.ts';
import { clip, printable } from '../text.ts';
import type { Step } from './plan.ts';
import type { Rule } from './rule.ts';
import type { Verdict } from './verdict.ts';

const reportedWrite = z.looseObject({
  verb: z.string(),
  apiVersion: z.string(),
  kind: z.string(),
  namespace: z.string().optional(),
  name: z.string(),
  subresource: z.string().optional(),
  changes: z.array(z.object({ label: z.string(), before: z.string(), after: z.string() })).default([]),
});
export type ReportedWrite = z.output<typeof reportedWrite>;

const result = z.looseObject({
  rule: z.string(),
  key: z.string(),
  outcome: z.enum(OUTCOMES),
  reason: z.string(),
  message: z.string(),
  writes: z.array(reportedWrite),
});
export type Result = z.output<typeof result>;

/** Public: fields may be added, never changed or removed. */
export const report = z.looseObject({ results: z.array(result) });
export type Report = z.output<typeof report>;

/** The key of a result that is about a whole rule. */
export const EVERY_KEY = '*';

export function presentable(message: string): string {
  return clip(printable(message), 4096);
}

export function toResult(rule: Rule, key: string, verdict: Verdict, steps: Step[] = [], snapshot?: unknown): Result {
  const writes = steps.map(({ write: { verb, resource, ...write }, why, changes }) => ({
    verb,
    apiVersion: resource.apiVersion,
    kind: resource.kind,
    ...write,
    reason: why.reason,
    changes,
  }));
  const { outcome, reason, message } = verdict;
  return {
    rule: rule.name,
    key,
    outcome,
    reason,
    message: presentable(message),
    writes,
    ...rule.resultFields?.(snapshot),
  };
}

export function firstFailure({ results }: Report): Result | undefined {
  return results.find(({ outcome }) => outcome === 'failed');
}
