import { type Consequence, describeEdit, estimated } from '../consequences.ts';
import { type Draft, everyPool } from '../draft.ts';
import type { Edit } from '../edits.ts';

/** For a kind that can change what the nodes run, in ways that only its own operator knows. */
export function judgeUnknown(edit: Edit, draft: Draft): Consequence[] {
  const hint =
    edit.before || !edit.after
      ? ''
      : ' If the object has not changed, give its earlier manifest with --base, so that Poolwarden can see that.';
  const message = `${describeEdit(edit)} can change what the nodes run, and Poolwarden cannot tell the cost.${hint}`;
  return [estimated(edit, everyPool(draft), { cost: 'unknown' }, message)];
}
