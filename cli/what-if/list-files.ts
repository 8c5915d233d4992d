import { statSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText } from '../../shared/data.ts';
import { mayConcernNodes } from '../../shared/proposals/embedded.ts';
import { cannotRead, openInput } from '../files/input.ts';
import { DATA_FILE } from '../files/layout.ts';
import { type FileChoice, inWalkOrder } from '../files/tree.ts';
import { Progress } from '../output/terminal.ts';
import type { Place } from './git-base.ts';
import { beginningOf, type Untouched } from './large-files.ts';

export interface ListedFile {
  origin: string;
  place: string;
  /** The folder or archive that was named. Undefined if the file was named itself. */
  top?: string;
  /** Undefined for what has none, such as a link that leads nowhere. */
  bytes?: Buffer;
  /** Where it is on disk, if that is not `origin`. */
  location?: string;
  /** For a large file that is the same on both sides. Then `bytes` has only its beginning. */
  mark?: string;
}

/** Git's own files change with every commit, and no tool applies them. */
const isListed = (path: string): boolean => DATA_FILE.test(path) || !/(^|\/)\.git(\/|$)/.test(path);

/** A proposal is never a must-gather, so no path is passed over because of its name. */
const EVERY_FILE: FileChoice = {
  notice() {},
  mostNamesOfFolder: 50,
  isVisible: () => true,
  isWorthEntering: () => true,
  isNeeded: isListed,
  relevanceOf: (path) => ({ isWanted: isListed(path), isCertain: true, isListed: isListed(path) }),
};

/** Every file of one file, folder or archive, with its bytes. `prefix` goes before each place. */
export async function listFiles(
  { path, origin, twin }: Place,
  prefix: string,
  untouched: Untouched,
): Promise<ListedFile[]> {
  const progress = new Progress(origin);
  try {
    const input = await openInput(path, origin, EVERY_FILE, progress);
    if ('bytes' in input) return [{ origin, place: '(no name)', bytes: input.bytes }];
    const isFolder = path !== '-' && statSync(path).isDirectory();
    const files: ListedFile[] = [];
    try {
      for (const file of inWalkOrder(input.files).filter((each) => isListed(each.path))) {
        const location = isFolder && file.read ? join(path, file.path) : undefined;
        const mark = location && untouched.markOf(location, twin && join(twin, file.path));
        const head = mark ? beginningOf(location) : undefined;
        // Objects for the nodes are compared with the cluster, even if they have not changed.
        const contents =
          head && !mayConcernNodes(decodeText(head)) ? { bytes: head, mark } : { bytes: await file.read?.() };
        files.push({ origin: join(origin, file.path), place: prefix + file.path, top: origin, location, ...contents });
      }
    } finally {
      input.close?.();
    }
    return files;
  } catch (error) {
    throw cannotRead(origin, error);
  } finally {
    progress.clear();
  }
}
