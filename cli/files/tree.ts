/** One file of a folder or an archive. */
export interface TreeFile {
  /** Relative, with "/". */
  path: string;
  /** Absent if there is nothing to read, as for a link that leads nowhere. */
  read?(): Promise<Buffer>;
  looksLikeManifest(): Promise<boolean>;
}

/** Chooses among the files of a folder or an archive, by their paths. */
export interface FileChoice {
  /** Gets every path. The other answers are final only after that. */
  notice(path: string): void;
  /** Through links, a folder can have several names. It is listed under this many of them. */
  mostNamesOfFolder: number;
  isVisible(name: string): boolean;
  isWorthEntering(folder: string): boolean;
  isNeeded(path: string): boolean;
  /** For a tar archive, whose files must be kept or dropped as they come. `isCertain` means that no later path can change it. */
  relevanceOf(path: string): Record<'isWanted' | 'isCertain' | 'isListed', boolean>;
}

/** An archive's entry may be called `./a//b/`, or on Windows `a\b`. */
export function treePath(entryName: string): string {
  return entryName
    .split(/[/\\]/)
    .filter((part) => !['', '.', '..'].includes(part))
    .join('/');
}

/** Sorts files as a walk through sorted folders would. The order matters if two files hold the same object. */
export function inWalkOrder(files: TreeFile[]): TreeFile[] {
  return files
    .map((file) => ({ file, key: file.path.replaceAll('/', '\0') }))
    .sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)))
    .map(({ file }) => file);
}
