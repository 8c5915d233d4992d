import type { Resource } from '../../../shared/openshift/meta.ts';

export const DATA_FILE = /\.(ya?ml|json)$/i;

/**
 * A list or a folder that should hold every object of a kind in one namespace, or in all of them if `namespace` is "".
 */
export interface Collection {
  resource: Resource;
  namespace: string;
  /** False for a list in one file. */
  isFolder: boolean;
}

/** What a path says of a file that can matter. */
export interface Place {
  /** Set also for a file whose name shows that it cannot be read, as that leaves a gap in the collection. */
  collection?: Collection;
  /** The kind of an object in the file that does not name its own. */
  impliedKind?: Resource;
}
