import type { PoolwardenError } from '../errors.ts';
import type { Reason, StallReason } from '../reasons.ts';
import type { Cure } from './stalls/cure.ts';

/**
 * A `blocker` stalls a pool, or makes a proposal fail. A `warning` is something that a person may want to act on before
 * a rollout. A `note` only explains the answer, for example by saying what could not be read.
 */
export type Severity = 'blocker' | 'warning' | 'note';

/** The object that a remark is about. Its name is empty if the remark is about a whole kind. */
export interface About {
  kind: string;
  name: string;
  namespace?: string;
}

/** One thing that Poolwarden has to say about a pool or a proposal. */
export interface Remark<R extends Reason = Reason> extends About {
  severity: Severity;
  reason: R;
  /** Whole sentences. It ends with the next command, if there is one. */
  message: string;
  /** A few words for a table. */
  brief?: string;
  /** For a stall that Poolwarden knows. The commands print it, and a rule only points to it. */
  cure?: Cure;
  /**
   * Set if the problem often ends by itself. Then nobody is paged for the first 15 minutes. The wait starts anew when
   * `about` changes. `since` is when it began, if the cluster records that.
   */
  wait?: { about: string; since?: string };
  /** The failed read that the message reports. */
  gap?: PoolwardenError;
  /** Set if the only cure is to let Poolwarden read the objects of `kind`. */
  asksForKind?: boolean;
  /** For a PodDisruptionBudget: the nodes whose drain it holds up. */
  heldNodes?: string[];
  /** For a stuck drain: the PodDisruptionBudgets that its cure names. */
  budgetsInCure?: About[];
}

/**
 * @example
 * remark('note', aboutPool('worker'), 'NoNodes', 'The pool has no node to update.');
 */
export function remark(severity: Severity, { kind, name }: About, reason: Reason, message: string): Remark {
  return { severity, reason, kind, name, message };
}

/** What stalls a pool. */
export function stall<R extends StallReason>(about: About, reason: R, brief: string, message: string): Remark<R> {
  return { severity: 'blocker', reason, ...about, brief, message };
}

export function aboutNode(name: string): About {
  return { kind: 'Node', name };
}

export function aboutPool(name: string): About {
  return { kind: 'MachineConfigPool', name };
}

export function withSeverity(severity: Severity, remarks: Remark[]): Remark[] {
  return remarks.filter((each) => each.severity === severity);
}

export function isBlocker({ severity }: Remark): boolean {
  return severity === 'blocker';
}

export function asWarning(blocker: Remark): Remark {
  return { ...blocker, severity: 'warning' };
}

export function mentions(remarks: Remark[], ...reasons: Reason[]): boolean {
  return remarks.some(({ reason }) => reasons.includes(reason));
}

/** Leaves out each remark that would only repeat the message of an earlier one. */
export function withoutRepeats(remarks: Remark[]): Remark[] {
  return remarks.filter((each, index) => remarks.findIndex(({ message }) => message === each.message) === index);
}
