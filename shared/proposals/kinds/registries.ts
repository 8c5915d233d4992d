import * as z from 'zod';
import { CLUSTER } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import { isCustom, type Pool } from '../../openshift/pools.ts';
import { REGISTRIES_CONF, SIGNATURE_POLICY } from '../../rollouts/policies.ts';
import { parseRegistries } from '../../rollouts/registries.ts';
import {
  type Consequence,
  describeEdit,
  estimated,
  noted,
  refused,
  unknownBecause,
  unknownFields,
} from '../consequences.ts';
import { type Draft, everyPool, poolsReachedFrom, targetOf } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { type Generation, plainForm, signedScopesIn } from '../generators/generated-files.ts';
import { generateRegistries, registrySpec } from '../generators/registries.ts';
import { REGISTRY_KINDS } from '../known-kinds.ts';
import { changedSpecFields, idOf, type Manifest, parseAs } from '../manifest.ts';
import { isReproduced, notReproduced, otherFilesIn, putGenerated, textIn } from './generated-config.ts';

/** By kind: the fields that are worked out here, or that change no MachineConfig. */
const UNDERSTOOD: Record<string, string[]> = {
  Image: [
    'registrySources',
    'additionalTrustedCA',
    'allowedRegistriesForImport',
    'externalRegistryHostnames',
    'imageStreamImportMode',
  ],
  ImageDigestMirrorSet: ['imageDigestMirrors'],
  ImageTagMirrorSet: ['imageTagMirrors'],
  ImageContentSourcePolicy: ['repositoryDigestMirrors'],
};

/** Puts the generated MachineConfig of each built-in pool into the draft. Custom pools get that of pool worker. */
export function judgeRegistries(edits: Edit[], draft: Draft): Consequence[] {
  const [first] = edits;
  if (!first) return [];
  const before = new Map(
    draft.believed.filter(({ kind }) => REGISTRY_KINDS.includes(kind)).map((each) => [idOf(each), each]),
  );
  const after = new Map(before);
  for (const edit of edits) {
    if (edit.before) after.delete(idOf(edit.before));
    if (edit.after) after.set(idOf(edit.after), edit.after);
  }
  const builtIn = [...draft.pools.values()].filter((pool) => !isCustom(pool));
  const unreached = everyPool(draft).filter(
    (name) => builtIn.length === 0 || (!draft.pools.has('worker') && !builtIn.some((pool) => nameOf(pool) === name)),
  );
  return [
    ...builtIn.flatMap((pool) => judgeFor(pool, edits, [[...before.values()], [...after.values()]], draft)),
    ...(unreached.length > 0
      ? [
          unknownBecause(
            first,
            unreached,
            'Poolwarden could not read pool worker, whose registries the custom pools get',
          ),
        ]
      : []),
    ...edits.flatMap((edit) => unknownParts(edit, draft)),
  ];
}

function unknownParts(edit: Edit, draft: Draft): Consequence[] {
  if (!edit.after && !edit.before)
    return [unknownBecause(edit, everyPool(draft), 'Poolwarden could not read that object')];
  const known = UNDERSTOOD[edit.kind] ?? [];
  const others = changedSpecFields(edit.before, edit.after).filter((field) => !known.includes(field));
  return unknownFields(edit, everyPool(draft), others);
}

function judgeFor(pool: Pool, [first, ...others]: Edit[], sides: Manifest[][], draft: Draft): Consequence[] {
  if (!first) return [];
  const role = nameOf(pool);
  const name = `99-${role}-generated-registries`;
  const pools = poolsReachedFrom([role], draft);
  const own = draft.presentConfigs.get(name);
  const template = [draft.presentConfigs.get(`01-${role}-container-runtime`), own]
    .map((config) => textIn(config, REGISTRIES_CONF))
    .find((text) => text && plainForm(REGISTRIES_CONF, text));
  const generate = (objects: Manifest[]): Generation => {
    const specOf = (object: Manifest): z.output<typeof registrySpec> =>
      parseAs(z.object({ spec: registrySpec }), object).spec;
    const image = objects.find((object) => object.kind === 'Image' && nameOf(object) === CLUSTER);
    return generateRegistries({
      mirrorSets: objects.filter(({ kind }) => kind !== 'Image').map(specOf),
      sources: (image ? specOf(image) : registrySpec.parse({})).registrySources,
      template: parseRegistries(template ?? ''),
      releaseImage: draft.present.release?.image ?? '',
      signed: signedScopesIn(textIn(own, SIGNATURE_POLICY)),
      release: targetOf(pool, draft),
    });
  };
  const [present, proposed] = sides.map(generate);
  if (!present || !proposed) return [];
  if (proposed.refusals.length > 0)
    return [refused(first, pools, 'GenerationFails', describeRefusal(first, others, proposed.refusals))];
  const isCalibrated =
    own && template && (present.refusals.length > 0 ? draft.areComplete(REGISTRY_KINDS) : isReproduced(own, present));
  const doubt = isCalibrated ? proposed.doubt : notReproduced(name);
  if (doubt) return [unknownBecause(first, pools, doubt)];
  putGenerated(draft, { name, role, from: others.at(-1) ?? first }, proposed);
  const signatures =
    'The cluster has image policies, whose files also list the mirrors. By default, a change of those only reloads CRI-O.';
  return [
    ...(otherFilesIn(own).length > 0 ? [{ ...noted(first, pools, 'NotExact', signatures), isInexact: true }] : []),
    ...(others.length > 0 && [first, ...others].some(({ after }) => !after)
      ? [noted(first, pools, 'LikelyCost', ONE_BY_ONE)]
      : []),
  ];
}

const ONE_BY_ONE =
  'The operator acts on each object by itself. Apply the new mirrors before you delete the old ones, or the nodes may drain in between.';

/** Poolwarden does not generate the files of an image policy. */
export function judgeImagePolicy(edit: Edit, draft: Draft): Consequence[] {
  if (edit.before && edit.after && changedSpecFields(edit.before, edit.after).length === 0) return [];
  return [estimated(edit, everyPool(draft), { cost: 'by-policy', cause: SIGNATURE_POLICY }, describeImagePolicy(edit))];
}

function describeRefusal(first: Edit, others: Edit[], refusals: string[]): string {
  const andOthers = others.length > 0 ? ' and the other changes of registries' : '';
  return (
    `The Machine Config Operator would refuse the registries after ${describeEdit(first)}${andOthers}. The nodes ` +
    `would keep their present ones, and every later change of registries would wait. ${refusals.join(' ')}`
  );
}

function describeImagePolicy(edit: Edit): string {
  return (
    `${describeEdit(edit)} probably changes ${SIGNATURE_POLICY}. By default, a change of that file reloads CRI-O. ` +
    'Poolwarden cannot rule out a drain or a reboot.'
  );
}
