import { dirname, resolve } from 'node:path';
import { isTree } from '../data.ts';
import { KUSTOMIZATION } from './known-kinds.ts';
import type { Manifest } from './manifest.ts';

/** The keys under which a kustomization or a PolicyGenerator names whole objects, and those for other files. */
export const OBJECT_KEYS = ['resources', 'bases', 'components'];
export const INPUT_KEYS = [
  ...['path', 'patches', 'patchesStrategicMerge', 'files', 'envs', 'env', 'generators', 'transformers', 'validators'],
  ...['configurations', 'crds', 'valuesFile', 'additionalValuesFiles', 'chartHome'],
];

export function isKustomization({ kind, apiVersion }: Manifest): boolean {
  return kind === KUSTOMIZATION.kind && apiVersion === KUSTOMIZATION.apiVersion;
}

export function pathOf({ origin = '' }: { origin?: string }): string {
  return resolve(origin);
}

/** How a kustomization lists this object: by its file, or by its folder if it is a kustomization too. */
export function entryFor(object: Manifest): string {
  return isKustomization(object) ? dirname(pathOf(object)) : pathOf(object);
}

/** The texts that an object has under these keys, at any depth. */
export function namesIn(object: Manifest, keys: string[]): string[] {
  // These hold patches and the paths of fields, and no names of files.
  const skipped = isKustomization(object) ? ['labels', 'valuesInline'] : ['patches', 'fieldSpecs'];
  function find(value: unknown, key: string): string[] {
    if (skipped.includes(key)) return [];
    if (Array.isArray(value)) return value.flatMap((item) => find(item, key));
    if (isTree(value)) return Object.entries(value).flatMap(([name, field]) => find(field, name));
    const isName = typeof value === 'string' && keys.includes(key) && !value.includes('\n');
    return isName ? [key === 'files' ? value.replace(/^[^=]*=/, '') : value] : [];
  }
  return find(object.content, '');
}

export function pathsIn(object: Manifest, keys: string[]): string[] {
  return namesIn(object, keys).map((name) => resolve(dirname(pathOf(object)), name));
}

/** For each kustomization, all that it lists, also through other kustomizations. */
export function reachOf(objects: Manifest[]): Map<Manifest, Set<Manifest>> {
  const byEntry = new Map<string, Manifest[]>();
  for (const object of objects)
    if (!byEntry.get(entryFor(object))?.push(object)) byEntry.set(entryFor(object), [object]);
  const kustomizations = objects.filter(isKustomization);
  const listedBy = new Map(
    kustomizations.map((each) => [each, pathsIn(each, OBJECT_KEYS).flatMap((path) => byEntry.get(path) ?? [])]),
  );
  return new Map(
    kustomizations.map((each) => {
      const reached = new Set(listedBy.get(each));
      // A loop over a Set also visits what is added on the way.
      for (const object of reached) for (const next of listedBy.get(object) ?? []) reached.add(next);
      return [each, reached];
    }),
  );
}
