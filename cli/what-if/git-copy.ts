import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { distinct } from '../../shared/data.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { killTools, runTool } from '../run-tool.ts';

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
export async function git(what: string, folder: string, args: string[], env: NodeJS.ProcessEnv): Promise<string> {
  const settings = SETTINGS.flatMap((each) => ['-c', each]);
  const output = await runTool('git', ['--no-optional-locks', '-C', folder, ...settings, ...args], env, what);
  if (!output) throw new PoolwardenError('BadUsage', '--base-ref needs git, which is not on PATH.');
  return output.toString().trim();
}

/** Calls `use` with a temporary folder, which is removed even if the command is interrupted. */
export async function withScratchFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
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
export interface UnreadSubmodule {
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
export async function copyCommit(commit: string | undefined, copying: Copying, path = ''): Promise<Copied> {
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
