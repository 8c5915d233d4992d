import { dirname, join, normalize, relative } from 'node:path';
import { knownKindOf } from './known-kinds.ts';
import type { Manifest } from './manifest.ts';

const fileOf = ({ origin = '' }: Manifest): string => normalize(origin);
const isKustomization = ({ kind }: Manifest): boolean => kind === 'Kustomization';

/**
 * A kustomization changes nothing if it lists exactly the files that were read from its folder. If it lists other
 * files, or leaves out an object that matters, this function adds a field to it. `knownKindOf` then treats it as a
 * wrapper, whose cost is unknown.
 */
export function markKustomizations(manifests: Manifest[]): Manifest[] {
  const kustomizations = manifests.filter(isKustomization);
  const entriesOf = (kustomization: Manifest): string[] =>
    [kustomization.content.resources ?? []]
      .flat()
      .map((entry) => join(dirname(fileOf(kustomization)), String(entry), '.'));
  // Another kustomization is listed by its folder.
  const entryFor = (manifest: Manifest): string =>
    isKustomization(manifest) ? dirname(fileOf(manifest)) : fileOf(manifest);
  const read = new Set(manifests.map(entryFor));
  const listed = new Set(kustomizations.flatMap(entriesOf));
  const unlisted = manifests.filter(
    (each) => (isKustomization(each) || knownKindOf(each)) && !listed.has(entryFor(each)),
  );

  return manifests.map((manifest) => {
    if (!isKustomization(manifest)) return manifest;
    const isBelow = (other: Manifest): boolean =>
      other !== manifest && !relative(entryFor(manifest), fileOf(other)).startsWith('..');
    const isExact = entriesOf(manifest).every((entry) => read.has(entry)) && !unlisted.some(isBelow);
    return isExact ? manifest : { ...manifest, content: { ...manifest.content, listsOtherFiles: true } };
  });
}
