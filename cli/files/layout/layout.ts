import type { FileChoice } from '../tree.ts';
import type { WantedKinds } from '../wanted-kinds.ts';
import { INSIGHTS_MARKERS, INSIGHTS_TOP, placeInInsights } from './insights.ts';
import { CLUSTER_SCOPED, NAMESPACES, placeInMustGather } from './must-gather.ts';
import { DATA_FILE, type Place } from './place.ts';

/** Archives made on macOS leave a binary "._" twin beside each file, which this skips too. */
export function isHidden(name: string): boolean {
  return name.startsWith('.') || name === 'node_modules';
}

/**
 * Tells from the paths in a folder or an archive which files to read. A *root* is the top of a must-gather or of an
 * Insights archive, at any depth. Below a root only some files matter, and elsewhere every YAML and JSON file does.
 * Paths are relative and use "/". An answer is final once `notice` has had every path, in any order.
 */
export class Layout implements FileChoice {
  readonly mostNamesOfFolder = 1;
  private readonly wanted: WantedKinds;
  private readonly roots = new Set<string>();
  /** A `namespaces` folder and a `timestamp` file mark a root only together. These are the ones seen so far. */
  private readonly halfSigns = new Set<string>();

  constructor(wanted: WantedKinds) {
    this.wanted = wanted;
  }

  get hasRoot(): boolean {
    return this.roots.size > 0;
  }

  notice(path: string): void {
    const parts = path.split('/');
    for (const [index, name] of parts.entries()) {
      const isMarker = index === parts.length - 2 && INSIGHTS_MARKERS.includes(`${name}/${parts.at(-1)}`);
      if (!isMarker && ![CLUSTER_SCOPED, NAMESPACES, 'timestamp'].includes(name)) continue;
      const folder = parts.slice(0, index).join('/');
      // A folder called namespaces is not enough, because many Git repositories have one.
      const hasOtherSign = this.halfSigns.has(`${folder}/${name === NAMESPACES ? 'timestamp' : NAMESPACES}`);
      if (isMarker || name === CLUSTER_SCOPED || hasOtherSign) this.roots.add(folder);
      else this.halfSigns.add(`${folder}/${name}`);
    }
  }

  /** Undefined for a file that cannot matter. */
  placeOf(path: string): Place | undefined {
    const { parts, isBelowRoot } = this.locate(path);
    if (isBelowRoot) return this.placeBelowRoot(parts);
    if (parts.some(isHidden) || !DATA_FILE.test(path)) return undefined;
    const inInsights = path.endsWith('.json') ? parts.slice(parts.lastIndexOf(INSIGHTS_TOP)) : [];
    return { impliedKind: placeInInsights(inInsights, this.wanted)?.impliedKind };
  }

  isVisible(name: string): boolean {
    return !isHidden(name);
  }

  isNeeded(path: string): boolean {
    return this.placeOf(path) !== undefined;
  }

  relevanceOf(path: string): ReturnType<FileChoice['relevanceOf']> {
    const isCertain = this.hasPlaceBelowAnyRoot(path);
    const isWanted = DATA_FILE.test(path) && (isCertain || this.isNeeded(path));
    return { isWanted, isCertain, isListed: isCertain || this.isInPlainSight(path) };
  }

  /** Whether a file would matter below some root, even one that has not been noticed yet. */
  private hasPlaceBelowAnyRoot(path: string): boolean {
    const parts = path.split('/');
    const tops = [CLUSTER_SCOPED, NAMESPACES, INSIGHTS_TOP];
    return parts.some((name, index) => tops.includes(name) && this.placeBelowRoot(parts.slice(index)) !== undefined);
  }

  /** Whether a person may have put the file there to be read: outside any root, or at the top of one. */
  isInPlainSight(path: string): boolean {
    const { parts, isBelowRoot } = this.locate(path);
    return !parts.some(isHidden) && (!isBelowRoot || parts.length === 1);
  }

  /** False for the folders of a must-gather that hold other kinds, or other namespaces. */
  isWorthEntering(folder: string): boolean {
    const { parts, isBelowRoot } = this.locate(folder);
    if (!isBelowRoot || ![CLUSTER_SCOPED, NAMESPACES].includes(parts[0] ?? '')) return true;
    return placeInMustGather(parts, this.wanted) !== undefined;
  }

  private placeBelowRoot(parts: string[]): Place | undefined {
    if (parts.some(isHidden)) return undefined;
    const place = placeInMustGather(parts, this.wanted) ?? placeInInsights(parts, this.wanted);
    return place?.collection || DATA_FILE.test(parts.at(-1) ?? '') ? place : undefined;
  }

  /** The innermost root counts: HyperShift's dumps hold the must-gather of one cluster in that of another. */
  private locate(path: string): { parts: string[]; isBelowRoot: boolean } {
    for (let slash = path.lastIndexOf('/'); slash > 0; slash = path.lastIndexOf('/', slash - 1)) {
      if (this.roots.has(path.slice(0, slash))) return { parts: path.slice(slash + 1).split('/'), isBelowRoot: true };
    }
    return { parts: path.split('/'), isBelowRoot: this.roots.has('') };
  }
}
