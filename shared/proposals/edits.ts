import { isDeepStrictEqual } from 'node:util';
import { PoolwardenError } from '../errors.ts';
import { Nodes } from '../openshift/core.ts';
import { isTrue, kindId, nameOf } from '../openshift/meta.ts';
import { isUnchanged, onceApplied, whenEnforced } from './apply.ts';
import { isNamedByProxy, KNOWN_KINDS, type KnownKind, knownKindOf } from './known-kinds.ts';
import { idOf, isPartOf, lastAppliedOf, type Manifest, titleOf } from './manifest.ts';
import type { Present, Proposal } from './present.ts';

const CONFIG_MAP = KNOWN_KINDS.find(({ kind }) => kind === 'ConfigMap');

/** One object that the proposal creates, changes or deletes. */
export interface Edit {
  kind: string;
  name: string;
  /** Undefined for an object that is not checked. */
  known: KnownKind | undefined;
  before: Manifest | undefined;
  /** Its manifest before the change, if a base was given and has it. */
  inBase?: Manifest;
  /**
   * Whether the object's present state is known. If it is not, a missing `before` does not mean that the object is new.
   */
  isBeforeKnown: boolean;
  /** Undefined for a deletion. */
  after: Manifest | undefined;
}

/** What the proposal changes, with the deletions first. An object that stays as it is does not appear. */
export function editsOf({ objects, base = [], deletions }: Proposal, present: Present): Edit[] {
  const byId = (list: Manifest[]): Map<string, Manifest> => new Map(list.map((object) => [idOf(object), object]));
  const proposed = byId(objects);
  const inBase = byId(base);
  const deleted = byId(deletions);
  const proxies = [...objects, ...base, ...present.objects.values()].filter(({ kind }) => kind === 'Proxy');

  function edit(object: Manifest, isDeletion: boolean): Edit[] {
    const id = idOf(object);
    const live = liveCopyOf(object, present);
    const earlier = inBase.get(id);
    const isComplete = present.completeKinds.has(kindId(object));
    const isBaseBelieved = !isComplete && (isDeletion || !lacksItsConfig(object, present));
    const before = live ?? (isBaseBelieved ? earlier : undefined);
    const common = {
      kind: object.kind,
      name: object.metadata.name,
      known: knownKindOfEither(object, earlier, proxies),
      before,
      inBase: earlier,
      isBeforeKnown: isComplete || !!before,
    };
    if (isDeletion) {
      if (before || !isComplete || isNamedAsSource(object, present)) return [{ ...common, after: undefined }];
      if (!deleted.has(id)) return [];
      throw new PoolwardenError(
        'BadUsage',
        `There is no ${titleOf(object)} to delete. Check the name that you gave to --delete.`,
      );
    }
    const after = onceApplied(whenEnforced(object, before), before, earlier);
    const isSame = (before && isUnchanged(before, after)) || isAsEarlier(object, earlier, live);
    return isSame && !isJudgedAgain(after, [before, earlier], present) ? [] : [{ ...common, after }];
  }

  const removed = new Map([...[...inBase].filter(([id]) => !proposed.has(id)), ...deleted]);
  const edits = [
    ...[...removed.values()].flatMap((object) => edit(object, true)),
    ...[...proposed].flatMap(([id, object]) => (deleted.has(id) ? [] : edit(object, false))),
  ];
  return [...edits, ...rewritersOf(edits, objects)];
}

/**
 * Whether an object that means the same as before still counts as an edit. It may name a file that was not given, or
 * its new spelling may be meant to repair what the operator refused.
 */
function isJudgedAgain(after: Manifest, earlier: (Manifest | undefined)[], { pools }: Present): boolean {
  if (after.lacks || after.hasUnknownSecret) return true;
  const mayBeRefused =
    after.kind === 'KubeletConfig' ||
    (after.kind === 'MachineConfig' && pools.some(({ pool }) => isTrue(pool.status.conditions, 'RenderDegraded')));
  return mayBeRefused && !earlier.some((each) => isDeepStrictEqual(each?.content, after.content));
}

/** `--delete` gives no namespace, and a manifest may leave it to the tool that applies it. */
function liveCopyOf(object: Manifest, { objects }: Present): Manifest | undefined {
  // A manifest has only a part of a machine's Node, so `judgeNode` compares the two.
  if (kindId(object) === kindId(Nodes)) return undefined;
  if (object.metadata.namespace || !knownKindOf(object)?.namespaced) return objects.get(idOf(object));
  const found = [...objects.values()].filter(
    (each) => kindId(each) === kindId(object) && nameOf(each) === nameOf(object),
  );
  return found.length === 1 ? found[0] : undefined;
}

/** A wrapper from which the change removes all that matters is still a wrapper. So it is with the Proxy's ConfigMap. */
function knownKindOfEither(
  object: Manifest,
  earlier: Manifest | undefined,
  proxies: Manifest[],
): KnownKind | undefined {
  const known = earlier?.holds && object.kind === 'ConfigMap' ? knownKindOf(earlier) : knownKindOf(object);
  const isTrusted = object.kind === 'ConfigMap' && isNamedByProxy(object, proxies);
  return known ?? (earlier && knownKindOf(earlier)) ?? (isTrusted ? CONFIG_MAP : undefined);
}

/**
 * Whether the object equals its earlier manifest, from the base or from the last-applied annotation. The live object is
 * no good for this comparison: a default that the cluster added looks like a field that the proposal removes.
 */
function isAsEarlier(object: Manifest, inBase: Manifest | undefined, live: Manifest | undefined): boolean {
  const treatment = knownKindOf(object)?.treatment;
  // A policy with `mustonlyhave` removes every field that it lacks, whoever added it.
  if (object.isMerged === false) return false;
  if (treatment === 'modelled' || (treatment === 'source' && !(live && isPartOf(object, live)))) return false;
  if (inBase) return isUnchanged(inBase, object);
  const spec = treatment === 'source' && live && lastAppliedOf(live)?.spec;
  return !!spec && isUnchanged({ ...live, content: { spec } }, onceApplied(object, live, undefined));
}

/** A tool whose settings have not changed may still rewrite the objects that have, so it counts as an edit too. */
function rewritersOf(edits: Edit[], objects: Manifest[]): Edit[] {
  const copiesValues = ({ content }: Manifest): boolean =>
    ['replacements', 'vars', 'transformers'].some((key) => key in content);
  const hasKnownEdit = edits.some(({ known }) => known);
  const editsValues = edits.some(({ kind }) => kind === 'ConfigMap' || kind === 'Secret');
  const rewrites = (object: Manifest): boolean =>
    ['Kustomization', 'PolicyGenerator'].includes(object.kind) &&
    (hasKnownEdit || (edits.length > 0 && copiesValues(object)));
  const edited = new Set(edits.map(({ kind, name }) => `${kind}/${name}`));
  return objects
    .filter((object) => knownKindOf(object)?.treatment === 'wrapper')
    .filter((object) => rewrites(object) || (editsValues && looksUpValues(object)))
    .filter((object) => !edited.has(`${object.kind}/${nameOf(object)}`))
    .map((after) => ({
      kind: after.kind,
      name: nameOf(after),
      known: knownKindOf(after),
      before: after,
      isBeforeKnown: true,
      after,
    }));
}

export function looksUpValues({ content }: Manifest): boolean {
  return /from(ConfigMap|Secret)|lookup /.test(JSON.stringify(content));
}

/** A dump without KubeletConfigs still shows that one was never applied: no MachineConfig belongs to it. */
function lacksItsConfig(object: Manifest, { objects }: Present): boolean {
  const isOwned = ({ metadata }: Manifest): boolean =>
    metadata.ownerReferences.some(({ kind, name }) => kind === object.kind && name === nameOf(object));
  return object.kind === 'KubeletConfig' && ![...objects.values()].some(isOwned);
}

/** A dump may lack a MachineConfig that a pool shows to exist. */
function isNamedAsSource({ kind, metadata }: Manifest, { pools }: Present): boolean {
  const sources = kind === 'MachineConfig' ? pools.flatMap(({ pool }) => pool.spec.configuration.source) : [];
  return sources.some(({ name }) => name === metadata.name);
}
