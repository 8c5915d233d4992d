import type { Edit } from './edits.ts';
import { titleOf } from './manifest.ts';

/** The object that a finding is about. */
interface Subject {
  kind: string;
  name: string;
}

export interface Note extends Subject {
  reason: string;
  message: string;
}

/** A cost that is expected, although Poolwarden cannot render the config that causes it. */
export interface Estimate {
  /** A path, a unit, a field, or the object itself. */
  cause: string;
  source: Subject;
  /**
   * `by-policy` means that the file `cause` probably changes, and that its node disruption policy decides the cost. An
   * estimate is forecast as a reboot or as unknown, and never as "no reboot".
   */
  cost: 'reboot' | 'by-policy' | 'unknown';
}

/** What was learnt about one edit. With no `pools`, it is about the proposal as a whole. */
export interface Finding {
  pools: string[];
  note: Note;
  /** Whether the cluster would refuse the edit, or the operator would get stuck on it. */
  blocks?: boolean;
  estimate?: Estimate;
  /** Set if nothing is expected to roll out, but Poolwarden could not prove that by rendering the config. */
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
export function describeEdit({ kind, name, known, after }: Edit): string {
  const title = titleOf({ apiVersion: known?.apiVersion ?? '', kind, metadata: { name } });
  return after ? `${title}${after.origin ? ` (in ${after.origin})` : ''}` : `The deletion of ${title}`;
}
