import { existsSync, mkdtempSync, realpathSync, rmSync, statSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { PoolwardenError } from '../../shared/errors.ts';
import { runTool } from '../run-tool.ts';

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

interface GitBase {
  earlier: Place[];
  others: OtherFile[];
  /** Throws an error from reading the base again, in words that say which side failed. */
  blameBase(error: unknown): never;
}

/**
 * Calls `read` with the same paths as they were at the merge base of HEAD and `ref`. The whole tree is copied, because a
 * kustomization may name any folder of it. The copy has an index of its own, so the checkout is never touched.
 */
export async function atMergeBase<T>(
  ref: string,
  paths: string[],
  env: NodeJS.ProcessEnv,
  read: (base: GitBase) => Promise<T>,
): Promise<T> {
  if (paths.includes('-'))
    throw new PoolwardenError('BadUsage', '--base-ref needs paths in a Git checkout, and cannot use standard input.');
  const git = async (what: string, folder: string, args: string[], more = {}): Promise<string> => {
    const settings = [
      'core.sparseCheckout=false',
      'core.splitIndex=false',
      'core.fsmonitor=false',
      `core.hooksPath=${devNull}`,
    ];
    const output = await runTool(
      'git',
      ['-C', folder, ...settings.flatMap((each) => ['-c', each]), ...args],
      { ...env, ...more },
      what,
    );
    if (!output) throw new PoolwardenError('BadUsage', '--base-ref needs git, which is not on PATH.');
    return output.toString().trim();
  };
  const [first = '.'] = paths;
  const root = await git(`${first} is not in a Git checkout.`, existingFolderOf(first), [
    'rev-parse',
    '--show-toplevel',
  ]);
  const inside = paths.map((path) => pathInside(root, path));
  const noBase = `Cannot find where HEAD branched off from ${JSON.stringify(ref)}. In CI, fetch that branch with its history, and name it as origin/<branch>.`;
  const commit = await git(noBase, root, ['merge-base', '--end-of-options', 'HEAD', ref]);

  const scratch = mkdtempSync(join(tmpdir(), 'poolwarden-base-'));
  const copy = join(scratch, 'tree', basename(root));
  try {
    const index = { GIT_INDEX_FILE: join(scratch, 'index') };
    await git(`Cannot read ${ref}.`, root, ['read-tree', commit], index);
    await git(`Cannot copy ${ref}.`, root, ['checkout-index', '--all', `--prefix=${copy}/`], index);
    const placeOf = (path: string): Place => ({
      path: join(copy, path),
      origin: join(`${ref}:`, path),
      mayBeEmpty: true,
    });
    const others = (await git(`Cannot read ${ref}.`, root, ['ls-files', '-z'], index))
      .split('\0')
      .filter((file) => file && inside.every((path) => relative(path, file).startsWith('..')))
      .map((file) => ({ now: join(root, file), earlier: placeOf(file) }));
    const blameBase = (error: unknown): never => {
      if (!(error instanceof PoolwardenError)) throw error;
      const advice = 'It is the base that fails. To check a change that repairs it, leave out --base-ref.';
      throw new PoolwardenError('BadData', `${error.message.replaceAll(copy, `${ref}:`)}\n${advice}`, { cause: error });
    };
    return await read({ earlier: inside.map(placeOf), others, blameBase });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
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
