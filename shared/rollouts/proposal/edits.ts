import { PoolwardenError } from '../../errors.ts';
import { kindId } from '../../openshift/meta.ts';
import { isUnchanged, onceApplied } from './apply.ts';
import { type KnownKind, knownKindOf } from './known-kinds.ts';
import { idOf, isPartOf, type Manifest } from './manifest.ts';
import type { Present, Proposal } from './present.ts';

/** One object that the proposal creates, changes or deletes. */
export interface Edit {
  kind: string;
  name: string;
  /** Undefined for an object that is not checked. */
  known: KnownKind | undefined;
  before: Manifest | undefined;
  /** If not, a missing `before` does not mean that the object is new. */
  isBeforeKnown: boolean;
  /** Undefined for a deletion. */
  after: Manifest | undefined;
}

/** What the proposal changes, with the deletions first. An object that stays as it is does not appear. */
export function editsOf({ objects, base = [], deletions }: Proposal, present: Present): Edit[] {
  const byId = (list: Manifest[]): Map<string, Manifest> => new Map(list.map((object) => [idOf(object), object]));
  const [proposed, inBase, deleted] = [byId(objects), byId(base), byId(deletions)];

  function edit(object: Manifest, isDeletion: boolean): Edit[] {
    const [known, id] = [knownKindOf(object), idOf(object)];
    const [live, earlier] = [present.objects.get(id), inBase.get(id)];
    const isComplete = present.completeKinds.has(kindId(object));
    const before = live ?? (isComplete ? undefined : earlier);
    const common = {
      kind: object.kind,
      name: object.metadata.name,
      known,
      before,
      isBeforeKnown: isComplete || !!before,
    };
    if (isDeletion) {
      if (before || !isComplete || isNamedAsSource(object, present) || known?.treatment === 'unknown')
        return [{ ...common, after: undefined }];
      if (!deleted.has(id)) return [];
      throw new PoolwardenError('BadUsage', `There is no ${object.kind} ${object.metadata.name} to delete.`);
    }
    const after = onceApplied(object, before, earlier);
    if (before && isUnchanged(before, after)) return [];
    // A cluster adds defaults that we cannot tell from removed fields. The base can.
    const trustsBase =
      known?.treatment === 'estimated' ? !!live && isPartOf(object, live) : known?.treatment !== 'modelled';
    return earlier && trustsBase && isUnchanged(earlier, object) ? [] : [{ ...common, after }];
  }

  const removed = new Map([...[...inBase].filter(([id]) => !proposed.has(id)), ...deleted]);
  return [
    ...[...removed.values()].flatMap((object) => edit(object, true)),
    ...[...proposed].flatMap(([id, object]) => (deleted.has(id) ? [] : edit(object, false))),
  ];
}

/** A dump may lack a MachineConfig that a pool shows to exist. */
function isNamedAsSource({ kind, metadata }: Manifest, { pools }: Present): boolean {
  const sources = kind === 'MachineConfig' ? pools.flatMap(({ pool }) => pool.spec.configuration.source) : [];
  return sources.some(({ name }) => name === metadata.name);
}
