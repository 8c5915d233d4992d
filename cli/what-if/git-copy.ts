import { existsSync, lstatSync, mkdirSync, symlinkSync } from 'node:fs';
import { devNull } from 'node:os';
import { dirname, join } from 'node:path';
import { distinct } from '../../shared/data.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { runTool } from '../run-tool.ts';
import { isLarge } from './large-files.ts';

const SETTINGS = [
  'core.sparseCheckout=false',
  'core.splitIndex=false',
  'core.fsmonitor=false',
  `core.hooksPath=${devNull}`,
  'submodule.recurse=false',
];
const SUBMODULE_MODE = '160000';
/** A Git hook gets these, and they would lead Git from a submodule back to the outer repository. */
const OF_OUTER_REPOSITORY = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
const PATHS_AT_ONCE = 500;

/** `what` begins the message of a failure. */
export async function git(what: string, folder: string, args: string[], env: NodeJS.ProcessEnv): Promise<string> {
  const settings = SETTINGS.flatMap((each) => ['-c', each]);
  const output = await runTool('git', ['--no-optional-locks', '-C', folder, ...settings, ...args], env, what);
  if (!output) throw new PoolwardenError('BadUsage', '--base-ref needs git, which is not on PATH.');
  return output.toString().trimEnd();
}

/** A submodule that the change moves to another commit, and of which one side cannot be read. */
export interface UnreadSubmodule {
  /** Relative to the top of the checkout. */
  path: string;
  problem: 'not checked out' | 'at another commit' | 'without its earlier commit';
}

interface Copying {
  checkout: string;
  copy: string;
  /** Where the files go that a sparse checkout lacks. */
  filled: string;
  /** A file for the copy's own index, so that the checkout is never touched. */
  index: string;
  env: NodeJS.ProcessEnv;
  /** Gets what is found on the way. */
  found: Found;
}

/** The paths are relative to the top of the checkout. */
export interface Found {
  /** Those of the base. */
  files: string[];
  /** New, changed or deleted, whether committed or not. */
  changed: string[];
  ignored: string[];
  /** Large files that have not changed. The copy has links to them. */
  linked: string[];
  /** The submodules that the copy lacks, changed or not. */
  absent: string[];
  unread: UnreadSubmodule[];
}

/**
 * Copies the whole tree of a commit. Its submodules are filled from those that are checked out, and none is fetched.
 * `path` is that of the submodule to copy, and `commit` is undefined if the base does not have that submodule.
 */
export async function copyCommit(commit: string | undefined, copying: Copying, path = ''): Promise<void> {
  const { checkout, copy, filled, index, env, found } = copying;
  const folder = join(checkout, path);
  const run = (args: string[], more = {}): Promise<string> =>
    git(`Cannot copy the base of ${folder}.`, folder, args, { ...env, ...more });
  const inOwnIndex = (...args: string[]): Promise<string> => run(args, { GIT_INDEX_FILE: index });
  const forEach = async (names: string[], ...args: string[]): Promise<void> => {
    for (let at = 0; at < names.length; at += PATHS_AT_ONCE)
      await inOwnIndex(...args, '--', ...names.slice(at, at + PATHS_AT_ONCE));
  };

  const now = entriesIn(await run(LIST));
  const plain = ['-z', '--no-renames', '--ignore-submodules=all'];
  const status = await run(['status', '--porcelain', '--untracked-files=all', '--ignored=matching', ...plain]);
  const committed = commit && (await run(['diff', '--name-status', '--no-ext-diff', ...plain, commit, 'HEAD', '--']));
  const states = [...status.matchAll(/(..) ([^\0]+?)\/?\0/g), ...(committed ?? '').matchAll(/(\w)\0([^\0]+)\0/g)];
  const namesWith = (isWanted: (state: string) => boolean): string[] =>
    states.flatMap(([, state = '', name = '']) => (isWanted(state) ? name : []));
  const isThere = (name: string): boolean => !!lstatSync(join(folder, name), { throwIfNoEntry: false });
  const sparse = now.filter(({ tag, name, isSubmodule }) => /s/i.test(tag) && !isSubmodule && !isThere(name));
  // Git does not look at a file that someone has marked as unchanged.
  const unwatched = now.filter(({ tag, name }) => (tag !== 'H' || !commit) && isThere(name)).map(({ name }) => name);
  const changed = new Set([...namesWith((state) => state !== '!!'), ...unwatched]);
  const linked = now
    .filter(({ name, isPlain }) => isPlain && !changed.has(name) && isLarge(join(folder, name)))
    .map(({ name }) => name);

  if (sparse.length > 0) await inOwnIndex('read-tree', 'HEAD');
  await forEach(
    sparse.map(({ name }) => name),
    'checkout-index',
    `--prefix=${join(filled, path)}/`,
  );
  await inOwnIndex('read-tree', commit ?? '--empty');
  const earlier = entriesIn(await inOwnIndex(...LIST));
  await forEach(linked, 'update-index', '--force-remove');
  await inOwnIndex('checkout-index', '--all', `--prefix=${join(copy, path)}/`);
  for (const name of linked) {
    mkdirSync(dirname(join(copy, path, name)), { recursive: true });
    symlinkSync(join(folder, name), join(copy, path, name));
  }

  const add = (list: string[], names: Iterable<string>): void => {
    for (const name of names) list.push(join(path, name));
  };
  add(
    found.files,
    earlier.filter(({ isSubmodule }) => !isSubmodule).map(({ name }) => name),
  );
  add(found.changed, changed);
  add(
    found.ignored,
    namesWith((state) => state === '!!'),
  );
  add(found.linked, linked);

  const [was, is] = [earlier, now].map(
    (entries) => new Map(entries.filter(({ isSubmodule }) => isSubmodule).map(({ name, id }) => [name, id])),
  );
  const inner = { ...copying, env: { ...env, ...OF_OUTER_REPOSITORY } };
  for (const name of distinct([was, is].flatMap((commits) => [...(commits?.keys() ?? [])])))
    await copySubmodule(join(path, name), was?.get(name), is?.get(name), inner);
}

/** `was` and `is` are the commits that the outer repository records for the submodule. */
async function copySubmodule(
  path: string,
  was: string | undefined,
  is: string | undefined,
  copying: Copying,
): Promise<void> {
  const folder = join(copying.checkout, path);
  const leaveOut = (problem: UnreadSubmodule['problem'] | undefined): void => {
    copying.found.absent.push(path);
    if (problem) copying.found.unread.push({ path, problem });
  };
  if (!existsSync(join(folder, '.git'))) return leaveOut(was === is ? undefined : 'not checked out');

  const find = (commit: string): Promise<string> =>
    git(`Cannot read the submodule ${folder}.`, folder, ['rev-list', '-1', '--ignore-missing', commit], copying.env);
  // If only the folder is at another commit, that is a change which is not committed yet.
  if (is && is !== was && is !== (await find('HEAD'))) return leaveOut('at another commit');
  if (was && !(await find(was))) return leaveOut('without its earlier commit');
  return copyCommit(was, copying, path);
}

const LIST = ['ls-files', '--stage', '-v', '-z'];

interface Entry {
  name: string;
  id: string;
  /** `H` as a rule, and `S` for what a sparse checkout leaves out. */
  tag: string;
  isSubmodule: boolean;
  isPlain: boolean;
}

function entriesIn(listing: string): Entry[] {
  return [...listing.matchAll(/(\S) (\d+) (\w+) \d\t([^\0]+)/g)].map(([, tag = '', mode = '', id = '', name = '']) => ({
    name,
    id,
    tag,
    isSubmodule: mode === SUBMODULE_MODE,
    isPlain: mode.startsWith('100'),
  }));
}
