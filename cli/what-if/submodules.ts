import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Remark } from '../../shared/rollouts/remark.ts';
import { skipped } from './account.ts';
import { type ChangedSubmodule, isInside } from './git-base.ts';
import { JSONNET_FILE } from './read-files.ts';
import type { ReadSide } from './read-side.ts';

// A submodule that is not checked out is an empty folder, which looks like one with nothing for the nodes.

const UPDATE = 'Run git submodule update --init --recursive, and ask again.';
const PROBLEMS: Record<ChangedSubmodule['problem'], string> = {
  'not checked out': `is not checked out. ${UPDATE} If the change removes it, give its earlier files with --base.`,
  'at another commit': `is checked out at another commit than the change records. ${UPDATE}`,
  'without its earlier commit': 'lacks the commit that the base records. Fetch its whole history, and ask again.',
};

export function describeSubmodule({ path, problem }: ChangedSubmodule): string {
  return `The submodule ${path} has changed, but was not compared, because it ${PROBLEMS[problem]}`;
}

/** With --base-ref: the changed submodules that could not be read, and that the proposal may reach. */
export function unreadSubmodules(submodules: ChangedSubmodule[], sides: ReadSide[]): Remark[] {
  if (submodules.length === 0) return [];
  const reached = reachedFrom(sides);
  const mayImport = sides.some(({ files }) => files.some(({ place }) => JSONNET_FILE.test(place)));
  // A build that needs an empty folder fails by itself, but one from the wrong commit does not.
  const matters = ({ problem, folders }: ChangedSubmodule): boolean =>
    mayImport ||
    problem === 'at another commit' ||
    reached.some((path) => folders.some((folder) => isInside(path, folder)));
  return submodules.filter(matters).map(describeSubmodule).map(skipped);
}

/** Without Git, nothing shows whether a submodule that is not checked out has changed. */
export function emptySubmodules(sides: ReadSide[]): Remark[] {
  return reachedFrom(sides)
    .filter((path) => statSync(path).isDirectory() && readdirSync(path).length === 0 && isSubmodule(path))
    .map((path) => skipped(`The submodule ${path} was not read, because it is not checked out. ${UPDATE}`));
}

function isSubmodule(path: string, top = dirname(path)): boolean {
  const list = join(top, '.gitmodules');
  const names = existsSync(list) ? [...readFileSync(list, 'utf8').matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm)] : [];
  if (names.some(([, name = '']) => resolve(top, name) === path)) return true;
  return top !== dirname(top) && isSubmodule(path, dirname(top));
}

/** The real paths of what was read as it is, with every folder in it and all that its links lead to. */
function reachedFrom(sides: ReadSide[]): string[] {
  const reached = new Set<string>();
  const add = (path: string): unknown => existsSync(path) && reached.add(realpathSync(path));
  for (const path of sides.flatMap(({ unbuilt }) => unbuilt)) add(path);
  // A loop over a Set also visits what is added on the way.
  for (const path of reached)
    for (const entry of statSync(path).isDirectory() ? readdirSync(path, { withFileTypes: true }) : [])
      if (!entry.isFile() && entry.name !== '.git') add(join(path, entry.name));
  return [...reached];
}
