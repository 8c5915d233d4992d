import { existsSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { decodeText } from '../../shared/data.ts';
import { BUTANE } from '../../shared/proposals/known-kinds.ts';
import type { Manifest } from '../../shared/proposals/manifest.ts';
import { withToolInputs } from '../../shared/proposals/tool-inputs.ts';
import type { Side } from '../../shared/proposals/uses.ts';
import { kustomize } from '../run-tool.ts';
import type { Place } from './git-base.ts';
import { type ListedFile, listFiles } from './list-files.ts';
import { type ReadFile, readFiles } from './read-files.ts';
import { KUSTOMIZATION_FILE } from './to-manifest.ts';

export interface ReadSide extends Side {
  files: ReadFile[];
  /** Whether a build or Git has shown that the side really may have no object. */
  mayBeEmpty: boolean;
  /** The paths whose files were read as they are. */
  unbuilt: string[];
}

/** Reads the proposal, or its base. A folder with a kustomization at its top is built, if the user has a tool for that. */
export async function readSide(places: Place[], env: NodeJS.ProcessEnv): Promise<ReadSide> {
  const files: ReadFile[] = [];
  const butane: Manifest[] = [];
  const unbuilt: string[] = [];
  let mayBeEmpty = true;
  for (const { path, origin, ...place } of places) {
    if (place.mayBeEmpty && !existsSync(path)) continue;
    // Two folders may each have a file of the same name.
    const prefix = places.length > 1 ? `${basename(resolve(path)).replace(/^\./, '_')}/` : '';
    const listed = await listFiles(path, origin, prefix);
    const built = isBuildable(path, listed, prefix) ? await kustomize(path, env, origin) : undefined;
    mayBeEmpty &&= !!built || !!place.mayBeEmpty;
    if (!built) {
      files.push(...readFiles(listed));
      unbuilt.push(path);
    } else {
      if (decodeText(built).trim()) files.push(...readFiles([{ origin, place: `${prefix}(built)`, bytes: built }]));
      // No kustomization lists a Butane file, but one that has changed without its output still deserves a word.
      if (listed.some(({ bytes }) => bytes?.includes('variant:')))
        butane.push(...withToolInputs(readFiles(listed)).objects.filter(({ kind }) => kind === BUTANE.kind));
    }
  }
  const side = withToolInputs(files);
  return { ...side, objects: [...side.objects, ...butane], mayBeEmpty, unbuilt };
}

/** A component only makes sense as a part of another kustomization. */
function isBuildable(path: string, files: ListedFile[], prefix: string): boolean {
  const top = files.find(({ place }) => KUSTOMIZATION_FILE.test(place.slice(prefix.length)));
  return (
    !!top?.bytes &&
    path !== '-' &&
    statSync(path).isDirectory() &&
    !/^kind: *\W?Component\b/m.test(decodeText(top.bytes))
  );
}
