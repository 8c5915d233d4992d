import { cpSync, existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { distinct, grouped } from '../../shared/data.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { copyCommit, type Found, git, type UnreadSubmodule } from './git-copy.ts';
import { Untouched } from './large-files.ts';
import type { Surroundings } from './overlays/inputs.ts';
import { withScratchFolder } from './scratch-folder.ts';

/** Where one side of a change is. `origin` is its name in messages. */
export interface Place {
  path: string;
  origin: string;
  /** Set if Git shows that the path is there on one side of the change, so that it may be absent or empty on the other. */
  mayBeEmpty?: boolean;
  /** The same path in a base that is not from Git. */
  twin?: string;
}

/** A file that is not under any of the paths. `now` is its place in the checkout. One side may lack it. */
export interface OtherFile {
  now: string;
  earlier: Place;
  hasChanged: boolean;
}

export interface ChangedSubmodule extends UnreadSubmodule {
  /** Where it is in the checkout, and in the copy of the base. */
  folders: string[];
}

export interface GitBase {
  /** The paths in the checkout, or in a whole copy of a sparse one. */
  later: Place[];
  earlier: Place[];
  around: Surroundings;
  /** What the base's history last had at a path of its copy, as a patch. Undefined if the history is not whole. */
  lastSeenAt(path: string): Promise<string | undefined>;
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
  const commit = await git(describeNoBase(ref), root, ['merge-base', '--end-of-options', 'HEAD', ref], env);
  const ask = (...args: string[]): Promise<string> => git(`Cannot read the checkout ${root}.`, root, args, env);
  // Someone who names HEAD and has edited files, as before a commit, wants to check only those edits.
  const isMeant = ref === 'HEAD' && !!(await ask('status', '--porcelain', '--untracked-files=no'));
  const turnsOutToBeHead = !isMeant && commit === (await ask('rev-parse', 'HEAD'));

  return withScratchFolder(async (scratch) => {
    const [copy = '', filled = ''] = ['tree', 'filled'].map((name) => join(scratch, name, basename(root)));
    const found: Found = { files: [], changed: [], ignored: [], linked: [], absent: [], unread: [] };
    await copyCommit(commit, { checkout: root, copy, filled, index: join(scratch, 'index'), env, found });
    const now = existsSync(filled) ? filled : root;
    if (now === filled)
      cpSync(root, filled, { recursive: true, verbatimSymlinks: true, filter: (path) => basename(path) !== '.git' });
    const untouched = new Untouched();
    for (const file of found.linked) untouched.add(join(root, file), join(now, file));

    const onBothSides = (path: string): string[] => [join(now, path), join(copy, path)];
    const placeOf = (path: string): Place => ({
      path: join(copy, path),
      origin: join(`${ref}:`, path),
      mayBeEmpty: true,
    });
    const changed = new Set(found.changed);
    return read({
      // A path that neither side has is a mistake.
      later: paths.map((origin, index) => {
        const [path = '', earlier = ''] = onBothSides(inside[index] ?? '');
        return { path: now === root ? origin : path, origin, mayBeEmpty: existsSync(earlier) };
      }),
      earlier: inside.map(placeOf),
      around: {
        untouched,
        trees: [realpathSync(root), filled, copy],
        absent: found.absent.flatMap(onBothSides),
        ignored: lenderOf(found.ignored, root, copy),
      },
      async lastSeenAt(path) {
        const isCut =
          found.files.includes('.gitmodules') || (await ask('rev-parse', '--is-shallow-repository')) === 'true';
        return isCut
          ? undefined
          : ask('log', '-1', '--patch', '--no-ext-diff', '--format=%h', commit, '--', relative(copy, path));
      },
      others: distinct([...found.files, ...changed])
        .filter((file) => !inside.some((path) => isInside(file, path)))
        .map((file) => ({ now: join(now, file), earlier: placeOf(file), hasChanged: changed.has(file) })),
      submodules: found.unread.map((each) => ({ ...each, folders: onBothSides(each.path) })),
      turnsOutToBeHead,
      withOwnName: (text) => text.replaceAll(copy, `${ref}:`).replaceAll(filled, root),
    });
  });
}

/** A build may need a file that Git ignores, such as one with secrets. The copy gets it only when a build names it. */
function lenderOf(ignored: string[], root: string, copy: string): Surroundings['ignored'] {
  const inCopy = new Set(ignored.map((path) => join(copy, path)));
  const byFolder = grouped([...inCopy], dirname);
  const isIgnored = (path: string): boolean => inCopy.has(path) || (path !== dirname(path) && isIgnored(dirname(path)));
  return {
    namesIn: (folder) => (byFolder.get(folder) ?? []).map((path) => basename(path)),
    borrow(path) {
      const source = join(root, relative(copy, path));
      if (!isIgnored(path) || !existsSync(source)) return false;
      cpSync(source, path, { recursive: true, dereference: true });
      return true;
    },
  };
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

function describeNoBase(ref: string): string {
  return (
    `Cannot find where HEAD branched off from ${JSON.stringify(ref)}. In CI, fetch that branch with its history, ` +
    'and name it as origin/<branch>.'
  );
}
