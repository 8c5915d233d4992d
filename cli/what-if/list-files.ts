import { join } from 'node:path';
import { cannotRead, openInput } from '../files/input.ts';
import { DATA_FILE } from '../files/layout.ts';
import { type FileChoice, inWalkOrder } from '../files/tree.ts';
import { Progress } from '../output/terminal.ts';

export interface ListedFile {
  origin: string;
  place: string;
  /** The folder or archive that was named. Undefined if the file was named itself. */
  top?: string;
  /** Undefined for what has none, such as a link that leads nowhere. */
  bytes?: Buffer;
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
export async function listFiles(path: string, origin: string, prefix: string): Promise<ListedFile[]> {
  const progress = new Progress(origin);
  try {
    const input = await openInput(path, origin, EVERY_FILE, progress);
    if ('bytes' in input) return [{ origin, place: '(no name)', bytes: input.bytes }];
    const files: ListedFile[] = [];
    try {
      for (const file of inWalkOrder(input.files).filter((each) => isListed(each.path)))
        files.push({
          origin: join(origin, file.path),
          place: prefix + file.path,
          top: origin,
          bytes: await file.read?.(),
        });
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
