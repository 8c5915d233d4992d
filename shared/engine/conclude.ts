import { distinct } from '../data.ts';
import { messageOf, PoolwardenError } from '../errors.ts';
import type { Refusal } from '../ledger/budget.ts';
import type { Mode } from '../settings.ts';
import { noWrites, type Plan, type Step } from './plan.ts';
import type { Rule, Subject } from './rule.ts';
import type { Log } from './runtime.ts';
import { whyIgnored } from './switches.ts';
import { commonReasons, commonVerdict, type Verdict, verdictOf, withNote } from './verdict.ts';

/** The rule's plan, under the switches that hold for every rule. */
export function decide(rule: Rule, snapshot: { subject: Subject }, mode: Mode, now: Date): Plan {
  const switchedOff = whyIgnored(snapshot.subject);
  const stranded = switchedOff || mode === 'observe' ? rule.whenWritesAreOff?.(snapshot) : undefined;
  if (switchedOff?.outcome === 'blocked') return noWrites(withNote(switchedOff, stranded?.message));
  const instead = stranded ?? switchedOff;
  return instead ? noWrites(instead) : rule.plan(snapshot, now);
}

/** A run's one verdict, from the steps that it made or would make and from what stands after them. */
export function conclude(standing: Verdict, steps: Step[], outcome: 'changed' | 'planned'): Verdict {
  const [first] = steps;
  if (!first || standing.outcome === 'failed' || standing.outcome === 'blocked') return standing;
  const message = distinct(steps.map((step) => step.why.message)).join(' ');
  const verdict = { ...standing, outcome, reason: first.why.reason, message, notable: true };
  return withNote(verdict, standing.notice?.message);
}

/** What stands when the budget forbids a plan's next step. */
export function overBudget({ verdict }: Plan, { write, why, charge }: Step, refusal: Refusal): Verdict {
  const problem = `The same write to ${write.resource.kind} ${write.name} keeps being needed, so something undoes it, or an admission webhook drops it.`;
  const cure = 'Find out what, then retry with --force.';
  const spent = charge.whenSpent ?? commonVerdict('BudgetSpent', `${problem} ${cure} The write: ${why.message}`);
  const refused = refusal === 'too-soon' && charge.spacing ? charge.spacing.whenTooSoon : spent;
  // A wait of ours must not hide that a person is needed.
  return verdict.outcome === 'blocked' && refused.outcome !== 'blocked' ? verdict : refused;
}

export function verdictOfError(error: unknown, log: Log): Verdict {
  if (error instanceof PoolwardenError && error.reason in commonReasons) return verdictOf(error);
  log.error({ err: error }, 'unexpected error');
  return commonVerdict(
    'InternalError',
    `${messageOf(error)}. This is a fault in Poolwarden: please report it with the log.`,
  );
}
