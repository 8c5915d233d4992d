import { existsSync } from 'node:fs';
import { distinct } from '../../shared/data.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import type { Manifest } from '../../shared/rollouts/proposal/manifest.ts';
import type { Proposal } from '../../shared/rollouts/proposal/present.ts';
import { changedUses } from '../../shared/rollouts/proposal/uses.ts';
import { warn } from '../output/warn.ts';
import { accountFor } from './account.ts';
import { deletionsBeside, withButaneBeside } from './beside-paths.ts';
import { parseDeletion } from './deletion.ts';
import { atMergeBase, type Place } from './git-base.ts';
import { type ReadSide, readSide } from './read-side.ts';

const NO_PROPOSAL =
  'The proposal holds no Kubernetes object. If a command wrote it, check whether that command failed. To check the deletion of objects, use only --delete.';
const NO_BASE =
  'The base holds no Kubernetes object. If a command wrote it, check whether that command failed. If there were no manifests before the change, leave out --base.';

export interface ProposalArguments {
  base?: string[];
  baseRef?: string;
  delete?: string[];
}

/** `env` is for git and for the builder of kustomizations. */
export async function readProposal(
  paths: string[],
  given: ProposalArguments,
  env: NodeJS.ProcessEnv,
): Promise<Proposal> {
  const { base, baseRef, delete: deleted = [] } = given;
  const deletions = deleted.map(parseDeletion);
  const own = placesOf(paths);
  if (baseRef === undefined)
    return compare(await readSide(own, env), base && (await readSide(placesOf(base), env)), deletions);
  return atMergeBase(
    baseRef,
    own.map(({ path }) => path),
    env,
    async ({ earlier, others, blameBase }) => {
      // A path that neither side has is a mistake.
      const places = own.map((place, index) => ({ ...place, mayBeEmpty: existsSync(earlier[index]?.path ?? '') }));
      const sides = await withButaneBeside(
        await readSide(places, env),
        await readSide(earlier, env).catch(blameBase),
        others,
      );
      const proposal = compare(...sides, deletions);
      return { ...proposal, remarks: [...proposal.remarks, ...deletionsBeside(places, others)] };
    },
  );
}

function placesOf(paths: string[]): Place[] {
  return distinct(paths).map((path) => ({ path, origin: path === '-' ? 'standard input' : path }));
}

function compare(after: ReadSide, before: ReadSide | undefined, deletions: Manifest[]): Proposal {
  const remarks = accountFor(after.files, before?.files ?? []);
  for (const { message } of remarks) warn(message);
  // An empty side looks like a change that deletes everything, or nothing.
  const isEmpty = ({ objects, mayBeEmpty }: ReadSide): boolean => objects.length === 0 && !mayBeEmpty;
  if (isEmpty(after)) throw new PoolwardenError('BadUsage', NO_PROPOSAL);
  if (before && isEmpty(before) && !before.files.some((file) => file.error))
    throw new PoolwardenError('BadUsage', NO_BASE);
  return {
    objects: after.objects,
    base: before?.objects,
    deletions,
    remarks: [...remarks, ...(before ? changedUses(after, before) : [])],
  };
}
