import type { Write } from '../cluster/planned-writes.ts';
import type { Allowance } from '../ledger/budget.ts';
import type { KubeObject } from '../openshift/meta.ts';
import type { Notice, Verdict } from './verdict.ts';

/** What a write changes, decoded for people to read. It must hold nothing secret. */
export interface Change {
  label: string;
  before: string;
  after: string;
}

/** How a write counts against the budget, and what to say when the budget forbids it. */
export interface Charge extends Allowance {
  spacing?: { ms: number; whenTooSoon: Verdict };
  /** The verdict to give in place of the general `BudgetSpent`. */
  whenSpent?: Verdict;
}

/** One write, with all that a person and the budget need to know about it. */
export interface Step {
  write: Write;
  /** Goes into the report and the Event. Its reason must be of the level `changed`. */
  why: Verdict;
  changes: Change[];
  charge: Charge;
  /** Set for routine bookkeeping, which gets no Event. */
  isQuiet?: boolean;
  /** Set for a write that only holds nodes back. It is made even when the ledger cannot be read or written. */
  holdsBack?: boolean;
}

export interface Plan {
  /** In order. Only the first is made before the key is observed again. */
  steps: Step[];
  /** The verdict apart from the steps. If it is `blocked`, that is the outcome even when the steps are made. */
  verdict: Verdict;
  /**
   * The new text of the rule's record for this key, or null to delete it. It is stored before any step is made. This is
   * no write to the cluster's own objects, so it is also made in observe mode, and has no budget and no Event.
   */
  record?: string | null;
  /** What the new record tells for the first time. Each gets an Event, once the record is stored. */
  milestones?: Milestone[];
}

export interface Milestone extends Notice {
  /** Tells it from the object's other milestones of the same reason. */
  identity: string;
}

/**
 * @example
 * return noWrites(verdict('PodAlive', `Pod ${name} is running.`));
 */
export function noWrites(verdict: Verdict): Plan {
  return { steps: [], verdict };
}

/**
 * @example
 * return withWrites({
 *   write: remove(Pods, pod),
 *   why: verdict('PodDead', `Pod ${name} has ended, so it is deleted.`),
 *   changes: [],
 *   charge: { wanted: 'no dead pod' },
 * });
 */
export function withWrites(first: Step, ...others: Step[]): Plan {
  return { steps: [first, ...others], verdict: first.why };
}

/** A plan with at most one write, and the verdict that stands once that is made. */
export function planOf(step: Step | undefined, verdict: Verdict): Plan {
  return { steps: step ? [step] : [], verdict };
}

export function annotationChange(object: KubeObject, name: string, after: string | null): Change {
  return { label: `annotation ${name}`, before: object.metadata.annotations[name] ?? '', after: after ?? '' };
}
