import { existsSync, mkdtempSync, realpathSync, rmSync, statSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { distinct } from '../../shared/data.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { killTools, runTool } from '../run-tool.ts';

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
  const commit = await git(describeNoBase(ref), root, ['merge-base', '--end-of-options', 'HEAD', ref], env);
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

const SETTINGS = [
  'core.sparseCheckout=false',
  'core.splitIndex=false',
  'core.fsmonitor=false',
  `core.hooksPath=${devNull}`,
  'submodule.recurse=false',
];
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'];
const SUBMODULE_MODE = '160000';
/** A Git hook gets these, and they would lead Git from a submodule back to the outer repository. */
const OF_OUTER_REPOSITORY = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** `what` begins the message of a failure. */
async function git(what: string, folder: string, args: string[], env: NodeJS.ProcessEnv): Promise<string> {
  const settings = SETTINGS.flatMap((each) => ['-c', each]);
  const output = await runTool('git', ['--no-optional-locks', '-C', folder, ...settings, ...args], env, what);
  if (!output) throw new PoolwardenError('BadUsage', '--base-ref needs git, which is not on PATH.');
  return output.toString().trim();
}

/** Calls `use` with a temporary folder, which is removed even if the command is interrupted. */
async function withScratchFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  let folder = '';
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  const onSignal = (signal: NodeJS.Signals): void => {
    // A git that went on would make the folder again.
    killTools();
    remove();
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.once(signal, onSignal);
  try {
    folder = mkdtempSync(join(tmpdir(), 'poolwarden-base-'));
    return await use(folder);
  } finally {
    remove();
    // A signal that came while the process was busy is lost, unless its listener stays for a whole turn of the loop.
    await setImmediate();
    await setImmediate();
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}

/** A submodule that the change moves to another commit, and of which one side cannot be read. */
interface UnreadSubmodule {
  /** Relative to the top of the checkout. */
  path: string;
  problem: 'not checked out' | 'at another commit' | 'without its earlier commit';
}

interface Copying {
  checkout: string;
  copy: string;
  /** A file for the copy's own index, so that the checkout is never touched. */
  index: string;
  env: NodeJS.ProcessEnv;
}

interface Copied {
  /** Relative to the top of the copy. */
  files: string[];
  unread: UnreadSubmodule[];
}

/**
 * Copies the whole tree of a commit. Its submodules are filled from those that are checked out, and nothing is fetched.
 * `path` is that of the submodule to copy, and `commit` is undefined if the base does not have that submodule.
 */
async function copyCommit(commit: string | undefined, copying: Copying, path = ''): Promise<Copied> {
  const { checkout, copy, index, env } = copying;
  const folder = join(checkout, path);
  const run = (args: string[], more = {}): Promise<string> =>
    git(`Cannot copy the base of ${folder}.`, folder, args, { ...env, ...more });
  const ownIndex = { GIT_INDEX_FILE: index };
  await run(['read-tree', commit ?? '--empty'], ownIndex);
  await run(['checkout-index', '--all', `--prefix=${join(copy, path)}/`], ownIndex);
  const earlier = entriesIn(await run(['ls-files', '--stage', '-z'], ownIndex), path);
  const now = entriesIn(await run(['ls-files', '--stage', '-z']), path);

  const parts: Copied[] = [{ files: earlier.files, unread: [] }];
  const inner = { ...copying, env: { ...env, ...OF_OUTER_REPOSITORY } };
  for (const each of distinct([...earlier.submodules.keys(), ...now.submodules.keys()]))
    parts.push(await copySubmodule(each, earlier.submodules.get(each), now.submodules.get(each), inner));
  return { files: parts.flatMap(({ files }) => files), unread: parts.flatMap(({ unread }) => unread) };
}

/** `was` and `is` are the commits that the outer repository records for the submodule. */
async function copySubmodule(
  path: string,
  was: string | undefined,
  is: string | undefined,
  copying: Copying,
): Promise<Copied> {
  const folder = join(copying.checkout, path);
  const unread = (problem: UnreadSubmodule['problem']): Copied => ({ files: [], unread: [{ path, problem }] });
  if (!existsSync(join(folder, '.git'))) return was === is ? { files: [], unread: [] } : unread('not checked out');

  const find = (commit: string): Promise<string> =>
    git(`Cannot read the submodule ${folder}.`, folder, ['rev-list', '-1', '--ignore-missing', commit], copying.env);
  // If only the folder is at another commit, that is a change which is not committed yet.
  if (is && is !== was && is !== (await find('HEAD'))) return unread('at another commit');
  if (was && !(await find(was))) return unread('without its earlier commit');
  return copyCommit(was, copying, path);
}

/** Reads the output of `git ls-files --stage -z`. `submodules` has the commit of each, by path. */
function entriesIn(listing: string, folder: string): { files: string[]; submodules: Map<string, string> } {
  const entries = [...listing.matchAll(/(\d+) (\w+) \d\t([^\0]+)/g)].map(([, mode, id = '', path = '']) => ({
    isSubmodule: mode === SUBMODULE_MODE,
    id,
    path: join(folder, path),
  }));
  return {
    files: entries.filter(({ isSubmodule }) => !isSubmodule).map(({ path }) => path),
    submodules: new Map(entries.filter(({ isSubmodule }) => isSubmodule).map(({ path, id }) => [path, id])),
  };
}

function describeNoBase(ref: string): string {
  return (
    `Cannot find where HEAD branched off from ${JSON.stringify(ref)}. In CI, fetch that branch with its history, ` +
    'and name it as origin/<branch>.'
  );
}
