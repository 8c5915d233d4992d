import { knownKindOf } from './known-kinds.ts';
import { idOf, isSameValue, type Manifest, titleOf } from './manifest.ts';

/** A sentence for each object that is skipped, because the proposal has another copy of it that differs. */
export function describeConflicts(objects: Manifest[]): string[] {
  const last = new Map(objects.map((object) => [idOf(object), object]));
  const essence = (object: Manifest | undefined): unknown => [object?.content, object?.metadata.labels];
  return objects.flatMap((object) => {
    const winner = last.get(idOf(object));
    if (winner === object || !knownKindOf(object) || isSameValue(essence(winner), essence(object))) return [];
    return `${titleOf(object)} in ${object.origin} was skipped, because ${winner?.origin} has a different copy of it that was read later. Keep only one copy.`;
  });
}
