import type { Reason } from '../reasons.ts';
import { type About, type Remark, remark, type Severity } from '../rollouts/remark.ts';
import { listed } from '../text.ts';
import type { Edit } from './edits.ts';
import { titleOf } from './manifest.ts';

/** A cost that is expected, although Poolwarden cannot render the config that causes it. */
export interface Estimate {
  /** A path, a unit, a field, or the object itself. */
  cause: string;
  source: About;
  /**
   * `by-policy` means that the file or unit `cause` probably changes, and that its policy decides the cost.
   * It is forecast as a reboot or as unknown. Only `file`, which means that nothing else changes, can give "no reboot".
   */
  cost: 'reboot' | 'file' | 'by-policy' | 'unknown';
}

/** A remark on one edit, and where it applies. With no `pools`, it is about the proposal as a whole. */
export interface Consequence extends Remark {
  pools: string[];
  estimate?: Estimate;
  /** Set if nothing is expected to roll out, but Poolwarden could not prove that by rendering the config. */
  isInexact?: boolean;
}

function withPools(
  severity: Severity,
): (about: About, pools: string[], reason: Reason, message: string) => Consequence {
  return (about, pools, reason, message) => ({ ...remark(severity, about, reason, message), pools });
}

export const noted = withPools('note');
export const warned = withPools('warning');
/** For an edit that the cluster would refuse, or on which the operator would get stuck. */
export const refused = withPools('blocker');

/** For an edit from which nothing is expected to roll out, although no rendering proves that. */
export function probablyNoEffect(about: About, pools: string[], message: string): Consequence {
  return { ...noted(about, pools, 'NoEffect', message), isInexact: true };
}

export function estimated(
  { kind, name }: About,
  pools: string[],
  { cost, cause = `${kind} ${name}` }: { cost: Estimate['cost']; cause?: string },
  message: string,
): Consequence {
  const reason = cost === 'unknown' ? 'UnknownCost' : 'LikelyCost';
  return { ...noted({ kind, name }, pools, reason, message), estimate: { cause, cost, source: { kind, name } } };
}

/** For an edit that changes these files on every node, and nothing else. `what` continues the sentence. */
export function changesFiles(edit: Edit, pools: string[], files: string[], what: string): Consequence[] {
  return files.map((cause) =>
    estimated(edit, pools, { cost: 'file', cause }, `${describeEdit(edit)} ${what}, so the nodes get a new ${cause}.`),
  );
}

/** `why` continues the sentence, and has no full stop at its end. */
export function unknownBecause(edit: Edit, pools: string[], why: string): Consequence {
  return estimated(edit, pools, { cost: 'unknown' }, `${describeEdit(edit)} has an unknown cost, because ${why}.`);
}

/** For fields of a spec that Poolwarden cannot judge. There is no consequence if there is no such field. */
export function unknownFields(edit: Edit, pools: string[], fields: string[]): Consequence[] {
  if (fields.length === 0) return [];
  return [unknownBecause(edit, pools, `Poolwarden does not know what spec.${listed(fields, 3)} does to the nodes`)];
}

/** For a change that TuneD applies to running nodes. */
export function liveChange(edit: Edit, pools: string[], what: string): Consequence {
  const message =
    `${describeEdit(edit)} changes ${what} with no drain and no reboot. ` +
    'Such a live change reaches all of its nodes at once, whatever the pause or the maintenance window.';
  return warned(edit, pools, 'LiveChange', message);
}

/** Such as "KubeletConfig a (in a.yaml)", or "The deletion of KubeletConfig a". It begins a sentence. */
export function describeEdit({ kind, name, known, after }: Edit): string {
  const title = titleOf({ apiVersion: known?.apiVersion ?? '', kind, metadata: { name } });
  return after ? `${title}${after.origin ? ` (in ${after.origin})` : ''}` : `The deletion of ${title}`;
}

/** What a policy with `musthave` omits may be in the cluster's object. If that was not seen, no refusal is certain. */
export function unlessPartial(edit: Edit, pools: string[], refusal: Consequence): Consequence {
  return edit.after?.isMerged && !edit.isBeforeKnown
    ? unknownBecause(
        edit,
        pools,
        "the policy may give only a part of it, and Poolwarden could not read the cluster's object",
      )
    : refusal;
}
