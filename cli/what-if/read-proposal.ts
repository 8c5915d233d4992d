import { basename, resolve } from 'node:path';
import { distinct } from '../../shared/data.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import type { Proposal } from '../../shared/rollouts/proposal/present.ts';
import { withToolInputs } from '../../shared/rollouts/proposal/tool-inputs.ts';
import { changedUses, type Side } from '../../shared/rollouts/proposal/uses.ts';
import { warn } from '../output/warn.ts';
import { accountFor } from './account.ts';
import { parseDeletion } from './deletion.ts';
import { listFiles } from './list-files.ts';
import { type ReadFile, readFiles } from './read-files.ts';

const NO_PROPOSAL =
  'The proposal holds no Kubernetes object. If a command wrote it, check whether that command failed. To check the deletion of objects, use only --delete.';
const NO_BASE =
  'The base holds no Kubernetes object. If a command wrote it, check whether that command failed. If there were no manifests before the change, leave out --base.';

export async function readProposal(paths: string[], base: string[] | undefined, deleted: string[]): Promise<Proposal> {
  const deletions = deleted.map(parseDeletion);
  const after = await readSide(paths);
  const before = await readSide(base ?? []);

  const remarks = accountFor(after.files, before.files);
  for (const { message } of remarks) warn(message);
  // An empty side looks like a change that deletes everything, or nothing.
  if (paths.length > 0 && after.objects.length === 0) throw new PoolwardenError('BadUsage', NO_PROPOSAL);
  if (base && before.objects.length === 0 && !before.files.some((file) => file.error))
    throw new PoolwardenError('BadUsage', NO_BASE);
  return {
    objects: after.objects,
    base: base && before.objects,
    deletions,
    remarks: [...remarks, ...changedUses(after, before)],
  };
}

async function readSide(paths: string[]): Promise<Side & { files: ReadFile[] }> {
  const files: ReadFile[][] = [];
  // Two folders may each have a file of the same name.
  const prefixOf = (path: string): string =>
    paths.length > 1 ? `${basename(resolve(path)).replace(/^\./, '_')}/` : '';
  for (const path of distinct(paths)) files.push(readFiles(await listFiles(path, prefixOf(path))));
  return withToolInputs(files.flat());
}
