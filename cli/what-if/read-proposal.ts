import { isAbsolute, relative } from 'node:path';
import { PoolwardenError } from '../../shared/errors.ts';
import { KNOWN_KINDS } from '../../shared/rollouts/proposal/known-kinds.ts';
import { markKustomizations } from '../../shared/rollouts/proposal/kustomizations.ts';
import type { Manifest } from '../../shared/rollouts/proposal/manifest.ts';
import type { Proposal } from '../../shared/rollouts/proposal/present.ts';
import { settings } from '../connect.ts';
import { loadFiles } from '../files/load.ts';
import { WantedKinds } from '../files/wanted-kinds.ts';
import { warn } from '../output/warn.ts';
import { parseDeletion } from './deletion.ts';
import { toManifest } from './to-manifest.ts';

export async function readProposal(paths: string[], base: string[] | undefined, deleted: string[]): Promise<Proposal> {
  const deletions = deleted.map(parseDeletion);
  const skipped: string[] = [];
  const objects = await readManifests(paths, skipped);
  const earlier = base && (await readManifests(base, skipped));
  if (objects.length + deletions.length + (earlier?.length ?? 0) === 0)
    throw new PoolwardenError(
      'BadUsage',
      'The proposal holds no Kubernetes object. Give what-if the files or folders with the manifests that you want to check, or use --delete.',
    );
  return { objects, base: earlier, deletions, skipped };
}

async function readManifests(paths: string[], skipped: string[]): Promise<Manifest[]> {
  const manifests: Manifest[] = [];
  // The loader refuses a misspelling of any of these kinds, and warns about a kind that is nearly one of them.
  const checked = KNOWN_KINDS.filter(({ treatment, kind }) => treatment !== 'wrapper' && kind !== 'Secret');
  await loadFiles(
    paths,
    new WantedKinds(
      checked.map((resource) => ({ resource, verbs: ['list'] })),
      settings,
    ),
    {
      onDocument(document, origin) {
        const manifest = toManifest(document, origin, placeOf(origin, paths));
        if (manifest) manifests.push(manifest);
      },
      // Here -f names the dump, and the proposal is given without it.
      whereToGivePaths: 'on the command line',
      onWarning(message, file) {
        // To the loader a Butane file holds no object, but here it is judged.
        if (manifests.some(({ kind, origin }) => kind === 'Butane' && origin === file)) return;
        warn(message);
        skipped.push(message);
      },
    },
  );
  return markKustomizations(manifests);
}

/** A file's path inside the folder that was named. */
function placeOf(origin: string, paths: string[]): string {
  const inside = paths
    .map((path) => relative(path, origin))
    .find((path) => !path.startsWith('..') && !isAbsolute(path));
  return inside || '(no name)';
}
