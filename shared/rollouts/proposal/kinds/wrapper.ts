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
  Butane: 'Give what-if the output of: butane <file>',
};

/** For a document from which another tool makes the objects that the cluster gets. */
export function judgeWrapper(edit: Edit, draft: Draft): Consequence[] {
  const message = `${describeEdit(edit)} has an unknown cost, because another tool makes the real objects from it, and Poolwarden does not run that tool. ${HOW_TO_UNWRAP[edit.kind]}`;
  return [estimated(edit, everyPool(draft), { cost: 'unknown' }, message)];
}
