export const OUTCOMES = ['failed', 'blocked', 'changed', 'planned', 'waiting', 'unchanged'] as const;
export type Outcome = (typeof OUTCOMES)[number];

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

export interface Verdict {
  outcome: Outcome;
  reason: string;
  message: string;
  /** Whether `poolwarden status` should show it. */
  notable: boolean;
  /** A wait that becomes `overdue` once the ledger has seen it last `afterMs`, about the same thing. */
  deadline?: { about: string; afterMs: number; overdue: Verdict };
  /** Set by `lookAgainIn`. */
  lookAgainInMs?: number;
}

/**
 * Asks a deployed function to run this key again soon, for a wait whose end sends no event. It does so for up to 45
 * seconds after the last event, sweep or retry for the key. After that the next sweep takes over.
 *
 * @example
 * return noWrites(lookAgainIn(500, verdict('ConfigPending', 'The operator has yet to write the config.')));
 */
export function lookAgainIn(ms: number, verdict: Verdict): Verdict {
  return { ...verdict, lookAgainInMs: ms };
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
  BudgetSpent: 'blocked',
  NotCollected: 'transient',
  NotChecked: 'unchanged',
  NotFound: 'unchanged',
  NotApplicable: 'unchanged',
  Ignored: 'unchanged',
} as const satisfies Reasons;

export const commonVerdict = verdictsFor(commonReasons);
