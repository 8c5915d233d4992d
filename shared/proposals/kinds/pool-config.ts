import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { mcoAnnotation } from '../../openshift/core.ts';
import { nameOf, section } from '../../openshift/meta.ts';
import { type Pool, ROLE } from '../../openshift/pools.ts';
import { labelSelector, mcoMatches, type Selector } from '../../openshift/selectors.ts';
import { isBlocker } from '../../rollouts/remark.ts';
import type { SourceConfig } from '../../rollouts/render/source-config.ts';
import { type Consequence, describeEdit, noted, refused, unknownBecause, unlessPartial } from '../consequences.ts';
import { type Draft, everyPool, poolsReachedFrom } from '../draft.ts';
import type { Edit } from '../edits.ts';
import type { Generation } from '../generators/generated-files.ts';
import { changedSpecFields, type Manifest, parseAs } from '../manifest.ts';
import { isReproduced, notReproduced, putGenerated } from './generated-config.ts';

const HIGHEST_SUFFIX = 9;

/** How the operator makes a MachineConfig for each pool that a KubeletConfig or a ContainerRuntimeConfig selects. */
export interface PoolGenerator {
  /** As in `99-worker-generated-<stem>`. */
  stem: string;
  /** `made` is what the operator has generated from the object's present spec, if that is known. */
  generate(object: Manifest, pool: Pool, draft: Draft, made?: { from: Manifest; config: SourceConfig }): Generation;
}

/** Puts the generated MachineConfigs into the draft. Their cost is found when each pool is rendered. */
export function judgePoolConfig(generator: PoolGenerator, edit: Edit, draft: Draft): Consequence[] {
  const { before, after } = edit;
  const owned = [...draft.configs.values()].filter(
    ({ metadata }) =>
      metadata.ownerReferences.some(({ kind, name }) => kind === edit.kind && name === edit.name) ||
      before?.metadata.finalizers.includes(metadata.name),
  );
  if (!after) return judgeDeletion(edit, owned, draft);
  if (!before || changedSpecFields(before, after).length > 0)
    return judgeSpec(generator, { ...edit, after }, owned, draft);
  if (isDeepStrictEqual(before.content, after.content)) return [];
  // The spec means what it did, so nothing new is generated. But what the operator refused, it refuses again.
  return judgeSpec(generator, { ...edit, after }, owned, { ...draft, configs: new Map(draft.configs) }).filter(
    isBlocker,
  );
}

function judgeSpec(
  generator: PoolGenerator,
  edit: Edit & { after: Manifest },
  owned: SourceConfig[],
  draft: Draft,
): Consequence[] {
  const { after } = edit;
  const pools = poolsSelectedBy(after, draft);
  if (pools.length === 0)
    return [unlessPartial(edit, everyPool(draft), refused(edit, [], 'NoPoolSelects', describeNoPool(edit)))];
  const roleOf = (config: SourceConfig): string => config.metadata.labels[ROLE] ?? '';
  const left = owned.map(roleOf).filter((role) => !pools.map(nameOf).includes(role));
  const stays = `${describeEdit(edit)} no longer selects this pool, but the pool keeps the MachineConfig that was generated for it.`;
  return [
    ...pools.flatMap((pool) =>
      generateFor(
        pool,
        generator,
        edit,
        owned.find((config) => roleOf(config) === nameOf(pool)),
        draft,
      ),
    ),
    ...(left.length > 0 ? [noted(edit, left, 'NoEffect', stays)] : []),
  ];
}

function judgeDeletion(edit: Edit, owned: SourceConfig[], draft: Draft): Consequence[] {
  for (const config of owned) draft.configs.delete(nameOf(config));
  if (owned.length > 0) return [];
  const pools = edit.before
    ? poolsReachedFrom(poolsSelectedBy(edit.before, draft).map(nameOf), draft)
    : everyPool(draft);
  return [unknownBecause(edit, pools, whyDeletionIsUnknown(edit))];
}

function generateFor(
  pool: Pool,
  { stem, generate }: PoolGenerator,
  edit: Edit & { after: Manifest },
  own: SourceConfig | undefined,
  draft: Draft,
): Consequence[] {
  const role = nameOf(pool);
  const prefix = `99-${role}-generated-${stem}`;
  const suffix = Number(mcoAnnotation(edit.after, 'mc-name-suffix')) || nextSuffix(prefix, draft);
  const made = own && edit.before && { from: edit.before, config: own };
  const generation = generate(edit.after, pool, draft, made);
  const refusals = [...generation.refusals, ...(!own && suffix > HIGHEST_SUFFIX ? [describeTooMany(edit, role)] : [])];
  if (refusals.length > 0) return [refused(edit, [role], 'RenderFails', describeRefusal(edit, refusals))];
  const present = made && generate(made.from, pool, draft, made);
  // A refused spec leaves the MachineConfig of an earlier one in place, so there is nothing to compare.
  const isOff = own && present?.refusals.length === 0 && !isReproduced(own, present);
  const doubt = generation.doubt ?? (isOff ? notReproduced(nameOf(own)) : undefined);
  if (doubt) return [unknownBecause(edit, poolsReachedFrom([role], draft), doubt)];
  putGenerated(
    draft,
    { name: own ? nameOf(own) : `${prefix}${suffix ? `-${suffix}` : ''}`, role, from: edit },
    generation,
  );
  return [];
}

/** The number at the end of the generated MachineConfig's name. The operator takes the highest in use, plus one. */
function nextSuffix(prefix: string, { configs }: Draft): number {
  const suffixes = [...configs.keys()]
    .filter((name) => name.startsWith(prefix))
    .map((name) => Number(name.slice(prefix.length + 1)) || 0);
  return Math.max(-1, ...suffixes) + 1;
}

const selecting = z.object({ spec: section({ machineConfigPoolSelector: labelSelector.nullish() }) });

/** Of a KubeletConfig or a ContainerRuntimeConfig. */
export function poolSelectorOf(config: Manifest): Selector | undefined {
  return parseAs(selecting, config).spec.machineConfigPoolSelector ?? undefined;
}

function poolsSelectedBy(config: Manifest | undefined, { pools }: Draft): Pool[] {
  const selector = config && poolSelectorOf(config);
  return [...pools.values()].filter(({ metadata }) => mcoMatches(selector, metadata.labels));
}

function describeNoPool(edit: Edit): string {
  return (
    `The Machine Config Operator would refuse ${describeEdit(edit)}, because its machineConfigPoolSelector matches ` +
    'no pool. Change the selector so that it matches the labels of a MachineConfigPool.'
  );
}

function whyDeletionIsUnknown(edit: Edit): string {
  return (
    'Poolwarden found no MachineConfig that was generated from it. If the Machine Config Operator has refused the ' +
    `${edit.kind}, other changes may be stuck behind it. They roll out once it is deleted`
  );
}

function describeTooMany(edit: Edit, role: string): string {
  return (
    `A pool can have at most ten ${edit.kind}s, ` +
    `and pool ${role} has already used the last of the ten name suffixes. Put the settings into one that exists.`
  );
}

function describeRefusal(edit: Edit, refusals: string[]): string {
  return (
    `The Machine Config Operator would refuse ${describeEdit(edit)}. It would then render no new config for the ` +
    `pool, and the pool would show no Degraded condition. ${refusals.join(' ')}`
  );
}
