import { isTree } from '../../../json-tree.ts';
import { clip, listed } from '../../../text.ts';
import { type Consequence, describeEdit, estimated } from '../consequences.ts';
import { type Draft, everyPool } from '../draft.ts';
import type { Edit } from '../edits.ts';

const FROM_POLICY = 'Give what-if the objects under objectDefinition, with any templates in them filled in.';
const FROM_GENERATOR = 'Generate its policies, and give what-if the objects under their objectDefinition.';
const HOW_TO_UNWRAP: Record<string, string> = {
  Policy: FROM_POLICY,
  ConfigurationPolicy: FROM_POLICY,
  PolicyGenerator: FROM_GENERATOR,
  PolicyGenTemplate: FROM_GENERATOR,
  Template: 'Give what-if the output of: oc process --local -f <file> -o yaml',
  Kustomization: 'Give what-if the output of: oc kustomize <folder>',
  Chart: 'Give what-if the output of: helm template <folder>',
  Butane: 'Give what-if the output of: butane <file>',
};

/** For a document from which another tool makes the objects that the cluster gets. */
export function judgeWrapper(edit: Edit, draft: Draft): Consequence[] {
  const holds = edit.after?.holds ?? edit.before?.holds;
  const cure = holds
    ? `Give what-if the ${holds} itself.`
    : (HOW_TO_UNWRAP[edit.kind] ?? 'Give what-if the manifests that reach this cluster through it.');
  const message = `${describeEdit(edit)} has an unknown cost, because ${whyUnknown(edit, holds)}. ${cure}`;
  return [estimated(edit, everyPool(draft), { cost: 'unknown' }, message)];
}

function whyUnknown({ before, after }: Edit, holds: string | undefined): string {
  if (holds) return `it holds a ${holds}, and Poolwarden cannot tell whether or how that reaches this cluster`;
  if (after?.lacks)
    return `it names ${clip(after.lacks, 200)}, which Poolwarden was not given, and which may have changed`;
  const [was = {}, is = {}] = [before, after]
    .map((object) => object?.content.inputs)
    .map((each) => (isTree(each) ? each : {}));
  const changed = before && after ? Object.keys({ ...was, ...is }).filter((place) => was[place] !== is[place]) : [];
  const tool = 'another tool makes the real objects from it, and Poolwarden does not run that tool';
  return changed.length > 0 ? `${tool}. The tool may read ${listed(changed, 3)}, which has changed` : tool;
}
