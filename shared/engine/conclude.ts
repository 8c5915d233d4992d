import { IGNORE, isIgnored } from '../annotations.ts';
import { distinct } from '../data.ts';
import { messageOf, PoolwardenError } from '../errors.ts';
import type { Mode } from '../settings.ts';
import { noWrites, type Plan, type Step } from './plan.ts';
import type { Rule, Subject } from './rule.ts';
import type { Log } from './runtime.ts';
import { commonReasons, commonVerdict, type Verdict } from './verdict.ts';

/** The rule's plan, under the switches that hold for every rule. */
export function decide(rule: Rule, snapshot: { subject: Subject }, mode: Mode, now: Date): Plan {
  const { resource, object } = snapshot.subject;
  if (isIgnored(object)) {
    const ignored = commonVerdict('Ignored', `${resource.kind} ${object.metadata.name} is annotated ${IGNORE}.`);
    return noWrites(rule.whenWritesAreOff?.(snapshot) ?? ignored);
  }
  const stranded = mode === 'observe' && rule.whenWritesAreOff?.(snapshot);
  return stranded ? noWrites(stranded) : rule.plan(snapshot, now);
}

/** A run's one verdict, from the steps that it made or would make and from what stands after them. */
export function conclude(standing: Verdict, steps: Step[], outcome: 'changed' | 'planned'): Verdict {
  const [first] = steps;
  if (!first || standing.outcome === 'failed' || standing.outcome === 'blocked') return standing;
  const message = distinct(steps.map((step) => step.why.message)).join(' ');
  return { outcome, reason: first.why.reason, message, notable: true, deadline: standing.deadline };
}

export function budgetSpent({ write, why, charge }: Step): Verdict {
  const problem = `The same write to ${write.resource.kind} ${write.name} keeps being needed, so something undoes it, or an admission webhook drops it.`;
  const cure = 'Find out what, then retry with --force.';
  return charge.whenSpent ?? commonVerdict('BudgetSpent', `${problem} ${cure} The write: ${why.message}`);
}

export function verdictOfError(error: unknown, log: Log): Verdict {
  if (error instanceof PoolwardenError && error.reason in commonReasons) {
    return commonVerdict(error.reason as keyof typeof commonReasons, error.message);
  }
  log.error({ err: error }, 'unexpected error');
  return commonVerdict(
    'InternalError',
    `${messageOf(error)}. This is a fault in Poolwarden: please report it with the log.`,
  );
}
