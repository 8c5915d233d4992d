import { IGNORE } from '../annotations.ts';
import { distinct } from '../data.ts';
import { messageOf, PoolwardenError } from '../errors.ts';
import type { Refusal } from '../ledger/budget.ts';
import { resourceName } from '../openshift/meta.ts';
import type { Mode } from '../settings.ts';
import { isSwitchedOn, switchFault } from '../switches.ts';
import { quoted, shellWord } from '../text.ts';
import { noWrites, type Plan, type Step } from './plan.ts';
import type { Rule, Subject } from './rule.ts';
import type { Log } from './runtime.ts';
import { commonReasons, commonVerdict, commonVerdictOf, type Verdict, withNote } from './verdict.ts';

/** Asks the rule for its plan, unless the object is ignored, or observe mode leaves it in a harmful state. */
export function planUnlessOff(rule: Rule, snapshot: { subject: Subject }, mode: Mode, now: Date): Plan {
  const switchedOff = whyIgnored(snapshot.subject);
  const harmOfNotWriting = switchedOff || mode === 'observe' ? rule.whenWritesAreOff?.(snapshot) : undefined;
  if (switchedOff?.outcome === 'blocked') return noWrites(withNote(switchedOff, harmOfNotWriting?.message));
  const instead = harmOfNotWriting ?? switchedOff;
  return instead ? noWrites(instead) : rule.plan(snapshot, now, mode);
}

/** Joins the steps that a run made, or would make, and the verdict that remains after them into one verdict. */
export function conclude(standing: Verdict, steps: Step[], outcome: 'changed' | 'planned'): Verdict {
  const [first] = steps;
  if (!first || standing.outcome === 'failed' || standing.outcome === 'blocked') return standing;
  const message = distinct(steps.map((step) => step.why.message)).join(' ');
  const verdict = { ...standing, outcome, reason: first.why.reason, message, notable: true };
  return withNote(verdict, standing.notice?.message);
}

/** The verdict when the write budget forbids a plan's next step. */
export function overBudget({ verdict }: Plan, { write, why, charge }: Step, refusal: Refusal): Verdict {
  const problem =
    `Poolwarden has stopped writing to ${write.resource.kind} ${write.name}, because the same write is needed again ` +
    'and again. Something undoes it, or an admission webhook drops it.';
  const cure = 'Find and stop the cause, then retry with --force.';
  const spent =
    charge.whenSpent ?? commonVerdict('BudgetSpent', `${problem} ${cure} The reason for the write was: ${why.message}`);
  const refused = refusal === 'too-soon' && charge.spacing ? charge.spacing.whenTooSoon : spent;
  // Waiting for the budget must not hide a verdict that says a person must act.
  return verdict.outcome === 'blocked' && refused.outcome !== 'blocked' ? verdict : refused;
}

export function verdictOfError(error: unknown, log: Log): Verdict {
  if (error instanceof PoolwardenError && error.reason in commonReasons) return commonVerdictOf(error);
  log.error({ err: error }, 'unexpected error');
  return commonVerdict(
    'InternalError',
    `${messageOf(error)}. This is a fault in Poolwarden: please report it with the log.`,
  );
}

/** A `blocked` verdict if a switch cannot be read. */
export function whyUnreadable({ resource, object }: Subject, name: string): Verdict | undefined {
  const fault = switchFault(object, name);
  if (!fault) return undefined;
  const { namespace, name: objectName } = object.metadata;
  const where = `${resource.kind} ${objectName}`;
  const problem =
    'value' in fault
      ? `The annotation ${name} on ${where} is "${fault.value && quoted(fault.value, 50)}", and must be true or false.`
      : `The annotation ${fault.name} on ${where} looks like a mistyped ${name}.`;
  const target = [resourceName(resource), shellWord(objectName), ...(namespace ? ['-n', shellWord(namespace)] : [])];
  const edits = [...('name' in fault ? [shellWord(`${fault.name}-`)] : []), `${name}=true`];
  return commonVerdict(
    'BadAnnotation',
    `${problem} Poolwarden writes nothing for this object until that is corrected. ` +
      `If you mean true: oc annotate ${[...target, ...edits].join(' ')} --overwrite`,
  );
}

/** Why nothing may be written for this object. Undefined if it is not ignored. */
export function whyIgnored(subject: Subject): Verdict | undefined {
  const { resource, object } = subject;
  if (!isSwitchedOn(object, IGNORE)) return whyUnreadable(subject, IGNORE);
  return commonVerdict(
    'Ignored',
    `${resource.kind} ${object.metadata.name} has the annotation ${IGNORE}, so Poolwarden writes nothing for it.`,
  );
}
