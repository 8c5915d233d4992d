import type { PoolwardenError } from '../errors.ts';
import type { Outcome } from '../ledger/format.ts';
import type { KubeObject, Resource } from '../openshift/meta.ts';
import type { NoticeReason, Reason } from '../reasons.ts';

const LEVELS = {
  failed: { outcome: 'failed', notable: true },
  blocked: { outcome: 'blocked', notable: true },
  /** The reason of a write. */
  changed: { outcome: 'changed', notable: true },
  waiting: { outcome: 'waiting', notable: true },
  /** A wait too short to be worth a ledger entry. */
  transient: { outcome: 'waiting', notable: false },
  /** Nothing to write, but a person may want to know. */
  reported: { outcome: 'unchanged', notable: true },
  unchanged: { outcome: 'unchanged', notable: false },
} as const;

/** Every reason that a rule can give. The manual is tested against these tables. */
export type Reasons = Record<string, keyof typeof LEVELS>;

export interface Deadline {
  /** Names what is awaited. When it changes, the wait starts anew. */
  about: string;
  /** When the wait began, if the object records that. If the ledger saw the wait earlier, the ledger's time counts. */
  since?: string;
  /** What the wait becomes after 15 minutes. */
  overdue: Verdict;
}

export interface Notice {
  reason: NoticeReason;
  message: string;
}

/** The cluster-scoped object whose next change ends a wait. `seen` is undefined if it does not exist yet. */
export interface Awaiting {
  kind: Resource;
  name: string;
  seen: KubeObject | undefined;
}

export interface LookAgain {
  ms: number;
  awaiting?: Awaiting;
}

export interface Verdict {
  outcome: Outcome;
  reason: string;
  message: string;
  /** Whether `poolwarden status` should show it. */
  notable: boolean;
  /** Set by `withDeadline`. */
  deadline?: Deadline;
  /** Set by `withNotice`. */
  notice?: Notice;
  /** Set by `lookAgainIn`. */
  lookAgain?: LookAgain;
}

/**
 * Makes a wait turn into `deadline.overdue` after 15 minutes. Use it when waiting for a controller's next step. Do not
 * use it for a rollout, an upgrade, a build or a pause, which may rightly take days.
 *
 * @example
 * const overdue = verdict('PodStuck', 'The pod has been terminating for over 15 minutes.');
 * return withDeadline(verdict('PodTerminating', 'The pod is being deleted.'), { about: uid, overdue });
 */
export function withDeadline(verdict: Verdict, deadline: Deadline): Verdict {
  return { ...verdict, deadline };
}

/** Adds a fact to the message. The fact also gets an Event, which is not repeated while the fact stays the same. */
export function withNotice(verdict: Verdict, notice: Notice | undefined): Verdict {
  return notice ? { ...withNote(verdict, notice.message), notable: true, notice } : verdict;
}

/** Adds a sentence to the message, and to that of its deadline. */
export function withNote(verdict: Verdict, note: string | undefined): Verdict {
  if (!note) return verdict;
  const deadline = verdict.deadline && { ...verdict.deadline, overdue: withNote(verdict.deadline.overdue, note) };
  return { ...verdict, message: `${verdict.message} ${note}`, deadline };
}

/**
 * Asks a deployed function to run this key again soon, for a wait whose end sends no event. It does so for up to 45
 * seconds after the last event, sweep or retry for the key. After that the next sweep takes over.
 *
 * With `awaiting`, most looks cost one request: the key is run again when that object changes, and else only every ten seconds.
 *
 * @example
 * return noWrites(lookAgainIn(500, verdict('ConfigPending', 'The operator has yet to write the config.')));
 */
export function lookAgainIn(ms: number, verdict: Verdict, awaiting?: Awaiting): Verdict {
  return { ...verdict, lookAgain: { ms, awaiting } };
}

export function outcomeOf(level: keyof typeof LEVELS): Outcome {
  return LEVELS[level].outcome;
}

export function verdictsFor<Reason extends string>(
  reasons: Record<Reason, keyof typeof LEVELS>,
): (reason: Reason, message: string) => Verdict {
  return (reason, message) => ({ ...LEVELS[reasons[reason]], reason, message });
}

/** The reasons that any rule can end in. */
export const commonReasons = {
  ApiUnreachable: 'failed',
  ApiError: 'failed',
  Unauthorized: 'failed',
  Forbidden: 'failed',
  KeepsChanging: 'failed',
  LedgerTooNew: 'failed',
  InternalError: 'failed',
  BadData: 'blocked',
  BadAnnotation: 'blocked',
  BudgetSpent: 'blocked',
  NotCollected: 'transient',
  NotChecked: 'unchanged',
  NotFound: 'unchanged',
  NotApplicable: 'unchanged',
  Ignored: 'unchanged',
} as const satisfies Reasons;

export const commonVerdict = verdictsFor(commonReasons);

/** For an error whose reason is one of the common ones. */
export function commonVerdictOf({ reason, message }: PoolwardenError): Verdict {
  return commonVerdict(reason as keyof typeof commonReasons, message);
}

/** A result or a ledger entry may come from another release, so its reason is any text. This checks the one asked for. */
export function endedIn({ reason }: { reason: string }, ...wanted: (Reason | keyof typeof commonReasons)[]): boolean {
  return wanted.some((each) => each === reason);
}
