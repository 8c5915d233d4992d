import { isAbsolute, relative } from 'node:path';
import { distinct } from '../../shared/data.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { KNOWN_KINDS, type KnownKind, knownKindOf } from '../../shared/rollouts/proposal/known-kinds.ts';
import { idOf, isSameValue, type Manifest, titleOf } from '../../shared/rollouts/proposal/manifest.ts';
import type { Proposal } from '../../shared/rollouts/proposal/present.ts';
import { settings } from '../connect.ts';
import { loadFiles } from '../files/load.ts';
import { WantedKinds } from '../files/wanted-kinds.ts';
import { warn } from '../output/warn.ts';
import { parseDeletion } from './deletion.ts';
import { markKustomizations } from './kustomizations.ts';
import { toManifest } from './to-manifest.ts';

export interface ReadProposal extends Proposal {
  /**
   * Warnings about input that was skipped. They go into the report, because a pull request does not show standard
   * error.
   */
  skipped: string[];
}

export async function readProposal(
  paths: string[],
  base: string[] | undefined,
  deleted: string[],
): Promise<ReadProposal> {
  const deletions = deleted.map(parseDeletion);
  const skipped: string[] = [];
  const objects = await readManifests(paths, skipped);
  const earlier = base && (await readManifests(base, skipped));
  if (objects.length + deletions.length + (earlier?.length ?? 0) === 0)
    throw new PoolwardenError(
      'BadUsage',
      'The proposal holds no Kubernetes object. Give what-if the files or folders with the manifests that you want to check, or use --delete.',
    );
  return { objects, base: earlier, deletions, skipped: [...skipped, ...conflictsIn(objects)] };
}

/** The kinds that a proposal names, each once. */
export function kindsIn({ objects, base = [], deletions }: Proposal): KnownKind[] {
  return distinct([...objects, ...base, ...deletions].flatMap((object) => knownKindOf(object) ?? []));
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
      onWarning(message) {
        // To the loader a Butane file holds no object, but here it is judged.
        if (manifests.some(({ kind, origin }) => kind === 'Butane' && message.startsWith(`${origin} `))) return;
        // Here -f names the dump, and the proposal is given without it.
        const worded = message.replace('give its own path to -f', 'give its own path on the command line');
        warn(worded);
        skipped.push(worded);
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

function conflictsIn(objects: Manifest[]): string[] {
  const last = new Map(objects.map((object) => [idOf(object), object]));
  const essence = (object: Manifest | undefined): unknown => [object?.content, object?.metadata.labels];
  return objects.flatMap((object) => {
    const winner = last.get(idOf(object));
    if (winner === object || !knownKindOf(object) || isSameValue(essence(winner), essence(object))) return [];
    return `${titleOf(object)} in ${object.origin} was skipped, because ${winner?.origin} has a different copy of it that was read later. Keep only one copy.`;
  });
}
