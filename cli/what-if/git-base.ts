import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { PoolwardenError } from '../../shared/errors.ts';
import { copyCommit, git, type UnreadSubmodule, withScratchFolder } from './git-copy.ts';

/** Where one side of a change is. `origin` is its name in messages. */
export interface Place {
  path: string;
  origin: string;
  /** Set if Git shows that the path is there on one side of the change, so that it may be absent or empty on the other. */
  mayBeEmpty?: boolean;
}

/** A file of the base that is not under any of the paths. `now` is its place in the checkout, where it may be gone. */
export interface OtherFile {
  now: string;
  earlier: Place;
}

export interface ChangedSubmodule extends UnreadSubmodule {
  /** Where it is in the checkout, and in the copy of the base. */
  folders: string[];
}

export interface GitBase {
  earlier: Place[];
  others: OtherFile[];
  /** Those that have changed and could not be compared. */
  submodules: ChangedSubmodule[];
  /** Whether the base is the commit that is checked out, although the user may not have meant that. */
  turnsOutToBeHead: boolean;
  /** Puts the name of the base in place of the path of its copy. */
  withOwnName(text: string): string;
}

/**
 * Calls `read` with the same paths as they were at the merge base of HEAD and `ref`. The whole tree is copied, because a
 * kustomization may name any folder of it.
 */
export async function atMergeBase<T>(
  ref: string,
  paths: string[],
  env: NodeJS.ProcessEnv,
  read: (base: GitBase) => Promise<T>,
): Promise<T> {
  if (paths.includes('-'))
    throw new PoolwardenError('BadUsage', '--base-ref needs paths in a Git checkout, and cannot use standard input.');
  const root = await checkoutOf(paths[0] ?? '.', env);
  const inside = paths.map((path) => pathInside(root, path));
  const noBase = `Cannot find where HEAD branched off from ${JSON.stringify(ref)}. In CI, fetch that branch with its history, and name it as origin/<branch>.`;
  const commit = await git(noBase, root, ['merge-base', '--end-of-options', 'HEAD', ref], env);
  const ask = (...args: string[]): Promise<string> => git(`Cannot read the checkout ${root}.`, root, args, env);
  // Someone who names HEAD and has edited files, as before a commit, wants to check only those edits.
  const isMeant = ref === 'HEAD' && !!(await ask('status', '--porcelain', '--untracked-files=no'));
  const turnsOutToBeHead = !isMeant && commit === (await ask('rev-parse', 'HEAD'));

  return withScratchFolder(async (scratch) => {
    const copy = join(realpathSync(scratch), 'tree', basename(root));
    const { files, unread } = await copyCommit(commit, { checkout: root, copy, index: join(scratch, 'index'), env });
    const placeOf = (path: string): Place => ({
      path: join(copy, path),
      origin: join(`${ref}:`, path),
      mayBeEmpty: true,
    });
    return read({
      earlier: inside.map(placeOf),
      others: files
        .filter((file) => !inside.some((path) => isInside(file, path)))
        .map((file) => ({ now: join(root, file), earlier: placeOf(file) })),
      submodules: unread.map((each) => ({ ...each, folders: [root, copy].map((top) => join(top, each.path)) })),
      turnsOutToBeHead,
      withOwnName: (text) => text.replaceAll(copy, `${ref}:`),
    });
  });
}

/** Whether `path` is `folder`, or lies below it. */
export function isInside(path: string, folder: string): boolean {
  return relative(folder, path).split(sep)[0] !== '..';
}

/** For a path in a submodule, this is the outer checkout, unless the command runs in that submodule. */
async function checkoutOf(path: string, env: NodeJS.ProcessEnv): Promise<string> {
  const args = ['rev-parse', '--show-toplevel', '--show-superproject-working-tree'];
  const found = await git(`${path} is not in a Git checkout.`, existingFolderOf(path), args, env);
  const [root = '', outer] = found.split('\n');
  return outer && !isInside('.', root) ? checkoutOf(outer, env) : root;
}

function existingFolderOf(path: string): string {
  const full = resolve(path);
  return statSync(full, { throwIfNoEntry: false })?.isDirectory() ? full : existingFolderOf(dirname(full));
}

/** A link that is itself in the repository is not followed, because the base may have it pointing elsewhere. */
function pathInside(root: string, path: string): string {
  const full = resolve(path);
  const ancestors = full.split(sep).map((_, index, parts) => parts.slice(0, index + 1).join(sep) || sep);
  const top = ancestors.find((folder) => existsSync(folder) && realpathSync(folder) === realpathSync(root));
  if (top) return relative(top, full);
  throw new PoolwardenError(
    'BadUsage',
    `${path} is outside the Git checkout ${root}, so --base-ref cannot find its earlier version.`,
  );
}
