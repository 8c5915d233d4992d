import type { Edit } from './edits.ts';

/** The object that a finding is about. */
export interface Subject {
  kind: string;
  name: string;
}

export interface Note extends Subject {
  reason: string;
  message: string;
}

/** A cost that is expected, although we cannot render the config that brings it. */
export interface Estimate {
  /** A path, a unit, a field, or the object itself. */
  cause: string;
  source: Subject;
  /** `by-policy` is for a file that probably changes. Only a reboot is ever forecast from an estimate. */
  cost: 'reboot' | 'by-policy' | 'unknown';
}

/** What was learnt about one edit. With no `pools`, it is about the proposal as a whole. */
export interface Finding {
  pools: string[];
  note: Note;
  /** The cluster would refuse the edit, or stop at it. */
  blocks?: boolean;
  estimate?: Estimate;
  /** Nothing is expected to roll out, but that was not shown byte for byte. */
  isInexact?: boolean;
}

export function noted({ kind, name }: Subject, pools: string[], reason: string, message: string): Finding {
  return { pools, note: { reason, kind, name, message } };
}

export function estimated(
  { kind, name }: Subject,
  pools: string[],
  { cost, cause = `${kind} ${name}` }: { cost: Estimate['cost']; cause?: string },
  message: string,
): Finding {
  const reason = cost === 'unknown' ? 'UnknownCost' : 'LikelyCost';
  return { ...noted({ kind, name }, pools, reason, message), estimate: { cause, cost, source: { kind, name } } };
}

/** Such as "KubeletConfig a (in a.yaml)", or "The deletion of KubeletConfig a". It begins a sentence. */
export function describeEdit({ kind, name, after }: Edit): string {
  return after ? `${kind} ${name}${after.origin ? ` (in ${after.origin})` : ''}` : `The deletion of ${kind} ${name}`;
}
