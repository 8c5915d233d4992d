import { relative } from 'node:path';
import { type Consequence, describeEdit, estimated } from '../consequences.ts';
import { type Draft, everyPool } from '../draft.ts';
import type { Edit } from '../edits.ts';

const FROM_POLICY = 'Give what-if the objects under objectDefinition, with any templates in them filled in.';
const FROM_GENERATOR = 'Generate its policies, and give what-if the objects under their objectDefinition.';
const FROM_ARGO = 'Give what-if the manifests that it deploys.';
const HOW_TO_UNWRAP: Record<string, string> = {
  Policy: FROM_POLICY,
  ConfigurationPolicy: FROM_POLICY,
  PolicyGenerator: FROM_GENERATOR,
  PolicyGenTemplate: FROM_GENERATOR,
  Application: FROM_ARGO,
  ApplicationSet: FROM_ARGO,
  Template: 'Give what-if the output of: oc process --local -f <file> -o yaml',
  Kustomization: 'Give what-if the output of: oc kustomize <folder>',
  Chart: 'Give what-if the output of: helm template <folder>',
  Butane: 'Give what-if the output of: butane <file>',
};

/** For a document from which another tool makes the objects that the cluster gets. */
export function judgeWrapper(edit: Edit, draft: Draft): Consequence[] {
  const { holds, lacks } = { ...edit.before, ...edit.after };
  const why = holds
    ? `it holds a ${holds}, and Poolwarden cannot tell whether or how that reaches this cluster`
    : lacks
      ? `it needs ${relative('.', lacks)}, which Poolwarden was not given, and which may have changed`
      : 'another tool makes the real objects from it, and Poolwarden does not run that tool';
  const cure = holds ? `Give what-if the ${holds} itself.` : (HOW_TO_UNWRAP[edit.kind] ?? HOW_TO_UNWRAP.Kustomization);
  const message = `${describeEdit(edit)} has an unknown cost, because ${why}. ${cure}`;
  return [estimated(edit, everyPool(draft), { cost: 'unknown' }, message)];
}
