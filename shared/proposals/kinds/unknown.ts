import * as z from 'zod';
import { isTree } from '../../data.ts';
import { kindId, nameOf, stringMap } from '../../openshift/meta.ts';
import { ROLE } from '../../openshift/pools.ts';
import { clip, listed } from '../../text.ts';
import { isUnchanged } from '../apply.ts';
import { type Consequence, describeEdit, estimated, noted, unknownBecause } from '../consequences.ts';
import { type Draft, everyPool, poolsReachedFrom } from '../draft.ts';
import { type Edit, looksUpValues } from '../edits.ts';
import { BUTANE, CLOUD_CONFIG } from '../known-kinds.ts';
import { type Manifest, specOf } from '../manifest.ts';
import { changedFields, hasListedFields } from './fields.ts';
import { judgeNode } from './node.ts';
import { judgeSettings, onHarmless } from './settings.ts';
import { judgeCertificates, judgePullSecret } from './trust.ts';

/** For a kind that can change what the nodes run, and whose configs Poolwarden cannot render. */
export function judgeUnknown(edit: Edit, draft: Draft): Consequence[] {
  const hint =
    edit.before || !edit.after
      ? ''
      : ' If the object is not new, give its earlier manifest with --base, so that Poolwarden can compare the two.';
  const message = `${describeEdit(edit)} can change what the nodes run, and Poolwarden cannot tell the cost.${hint}`;
  return judgeByField(edit, draft) ?? [estimated(edit, everyPool(draft), { cost: 'unknown' }, message)];
}

function judgeByField(edit: Edit, draft: Draft): Consequence[] | undefined {
  const { kind, name, known } = edit;
  if (kind === 'Node') return judgeNode(edit, draft);
  if (kind === 'Secret') return judgePullSecret(edit, draft);
  if (kind === 'ConfigMap') return name === CLOUD_CONFIG ? undefined : judgeCertificates(edit, draft);
  return known && hasListedFields(kindId(known)) ? judgeSettings(edit, draft) : undefined;
}

const FROM_POLICY =
  'Poolwarden cannot open a policy that has templates or selectors, or that prunes. Give what-if the objects that result from it.';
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

/** For the documents from which another tool makes the objects that the cluster gets. */
export function judgeWrappers(edits: Edit[], draft: Draft): Consequence[] {
  return edits.flatMap((edit) =>
    edit.kind === BUTANE.kind ? judgeButane(edit, draft) : [ifHarmless(edit) ?? unknownWrapper(edit, everyPool(draft))],
  );
}

/** For an Application or an ApplicationSet of Argo CD that brings no other manifests than before. */
function ifHarmless(edit: Edit): Consequence | undefined {
  const { before, after } = edit;
  if (!before || !after || after.holds || looksUpValues(after) || !hasListedFields(kindId(after))) return undefined;
  const changes = changedFields(kindId(after), before.content, after.content);
  const { templatePatch, generators, template } = specOf(after);
  // What a template makes of a value can be anything.
  const isLiteral =
    !templatePatch &&
    !JSON.stringify(generators ?? []).includes('"template":') &&
    !(template && JSON.stringify(changes).includes('{{'));
  const isHarmless = changes.length > 0 && isLiteral && changes.every(({ cost }) => cost === 'harmless');
  return isHarmless ? onHarmless(edit, changes) : undefined;
}

function unknownWrapper(edit: Edit, pools: string[]): Consequence {
  const holds = edit.after?.holds ?? edit.before?.holds;
  const cure = holds
    ? `Give what-if the ${holds} itself.`
    : (HOW_TO_UNWRAP[edit.kind] ?? 'Give what-if the manifests that reach this cluster through it.');
  const message = `${describeEdit(edit)} has an unknown cost, because ${whyUnknown(edit, holds)}. ${cure}`;
  return estimated(edit, pools, { cost: 'unknown' }, message);
}

const labelled = z.object({ metadata: z.object({ labels: stringMap }) });

/** Butane's bytes depend on its version, so only its committed output can be judged. */
function judgeButane(edit: Edit, draft: Draft): Consequence[] {
  const roles = [edit.before, edit.after].flatMap((file) =>
    file ? (labelled.safeParse(file.content).data?.metadata.labels[ROLE] ?? '') : [],
  );
  const pools = roles.includes('') ? everyPool(draft) : poolsReachedFrom(roles, draft);
  const outputIn = (side: Manifest[] = []): Manifest | undefined =>
    side.find((object) => object.kind === 'MachineConfig' && nameOf(object) === edit.name);
  const [was, is] = [outputIn(draft.proposal.base), outputIn(draft.proposal.objects)];
  if (!(edit.after ? is : (was ?? is))) return [unknownWrapper(edit, pools)];
  if (!edit.after) return [];
  if (was && is && isUnchanged(was, is))
    return [
      unknownBecause(edit, pools, 'its output has not changed with it. Run butane again, and commit the MachineConfig'),
    ];
  return [noted(edit, [], 'OutputPresumed', describePresumedOutput(edit))];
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

function describePresumedOutput(edit: Edit): string {
  return (
    `${describeEdit(edit)} is judged by the MachineConfig of the same name. ` +
    'Poolwarden did not check that this output is current.'
  );
}
