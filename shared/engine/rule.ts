import type { Write } from '../cluster/planned-writes.ts';
import type { Reader } from '../cluster/reader.ts';
import type { Charge } from '../ledger/budget.ts';
import type { KubeObject, Resource } from '../openshift/meta.ts';
import type { Access } from './access.ts';
import type { Reasons, Verdict } from './verdict.ts';

/** What a write changes, decoded for people to read. It must hold nothing secret. */
export interface Change {
  label: string;
  before: string;
  after: string;
}

export interface Step {
  write: Write;
  why: Verdict;
  changes: Change[];
  charge: Charge;
}

export interface Plan {
  /** In order. Only the first is made before the key is observed again. */
  steps: Step[];
  /** What stands besides the steps. If it is `blocked`, that is the outcome even when they are made. */
  verdict: Verdict;
}

export interface Scope {
  reader: Reader;
  /** On a second look, the reads that the job began with. They may be minutes old. */
  earlier?: Reader;
  numaNamespace: string;
}

/** The object that a key stands for: it carries `ignore` and gets the Events. */
export interface Subject {
  resource: Resource;
  object: KubeObject;
}

/** What an uninstall leaves on one object, and how to take it back. */
export interface Leftover {
  subject: Subject;
  plan: Plan;
  whenIgnored?: Verdict;
}

export interface Rule<Snapshot = unknown> {
  name: string;
  reasons: Reasons;
  access: Access;
  /** Files with none of this kind, and no other sign of a key, leave the rule not checked. */
  requiredKind: Resource;
  keys(scope: Scope): Promise<string[]>;
  /** Undefined when the key names nothing. */
  observe(key: string, scope: Scope): Promise<(Snapshot & { subject: Subject }) | undefined>;
  plan(snapshot: Snapshot, now: Date): Plan;
  /** What to say when we may not write, if that leaves something of ours stranded. */
  whenHandsOff?(snapshot: Snapshot): Verdict | undefined;
  /** Takes back what the rule has left on an object, after an uninstall. */
  cleanup: {
    keys(scope: Scope): Promise<string[]>;
    observe(key: string, scope: Scope): Promise<Leftover | undefined>;
  };
}

export function noWrites(verdict: Verdict): Plan {
  return { steps: [], verdict };
}

export function withWrites(first: Step, ...others: Step[]): Plan {
  return { steps: [first, ...others], verdict: first.why };
}

export function annotationChange(object: KubeObject, name: string, after: string | null): Change {
  return { label: `annotation ${name}`, before: object.metadata.annotations[name] ?? '', after: after ?? '' };
}
