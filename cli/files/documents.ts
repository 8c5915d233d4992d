import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { FileReader, Found } from '../../shared/cluster/file-reader.ts';
import { compact, isTree } from '../../shared/data.ts';
import { firstIssue, PoolwardenError } from '../../shared/errors.ts';
import { ClusterVersions } from '../../shared/openshift/cluster-version.ts';
import type { Resource } from '../../shared/openshift/meta.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import { clip } from '../../shared/text.ts';
import type { Place } from './layout.ts';
import { addSnapshot, isSnapshot, notAlone } from './snapshot.ts';
import { LazyItems, readDocuments } from './text/read-documents.ts';
import { misspeltKind, type WantedKinds, whyNotRead } from './wanted-kinds.ts';

const typed = z.looseObject({
  apiVersion: z.string().optional(),
  kind: z.string().nullish(),
  items: z.unknown().optional(),
});
const named = z.looseObject({ name: z.string().min(1), namespace: z.string().nullish() });
const identified = z.looseObject({ apiVersion: z.string(), kind: z.string(), metadata: named });

export interface Added {
  /** The first object with the same name as an earlier one but another UID. It may come from another cluster. */
  clash?: Found;
  /** Why the first document that looks like a wanted kind was not read. */
  lookAlike?: string;
  /** False if nothing in the file has a kind, even one that no rule reads. */
  hasObjects: boolean;
  hasEmptyList: boolean;
  kinds: Set<Resource>;
}

/** For a caller that needs every document, of whatever kind. A list comes as its items. */
type OnDocument = (document: Record<string, unknown>, origin: string) => void;

type Typed = z.output<typeof typed>;
/** The type that a list gives its items. */
type ItemType = { apiVersion?: string; kind?: string };

/** The API's own lists name the kind only once, and an Insights archive often leaves it to the path. */
function withType(data: Typed, list: ItemType | undefined, place: Place | undefined): Typed {
  const implied = !data.kind && named.safeParse(data.metadata).success ? place?.impliedKind : undefined;
  return { ...(implied && { apiVersion: implied.apiVersion, kind: implied.kind }), ...list, ...data };
}

/** Nodes and pods are replaced all the time, so only a pool or the ClusterVersion tells two clusters apart. */
function isFromOtherCluster(earlier: Found['object'], later: Found['object']): boolean {
  if (![Pools.kind, ClusterVersions.kind].includes(later.kind)) return false;
  const uids = [earlier, later].map(({ metadata }) => metadata.uid);
  if (uids.every(Boolean)) return uids[0] !== uids[1];
  // Without UIDs, nothing shows that two statuses belong to the same object.
  const statuses = [earlier, later].map((object) => 'status' in object && compact(object.status));
  const isFilledIn = statuses.every((status) => isTree(status) && (status.configuration || status.desired));
  return isFilledIn && !isDeepStrictEqual(statuses[0], statuses[1]);
}

/** Adds the objects of one file that a rule may read. `place` is what the file's path says of it. */
export function addFile(
  reader: FileReader,
  bytes: Uint8Array,
  origin: string,
  wanted: WantedKinds,
  place?: Place,
  onDocument?: OnDocument,
): Added {
  const added: Added = { hasObjects: false, hasEmptyList: false, kinds: new Set() };
  const refuse = (problem: string): PoolwardenError => new PoolwardenError('BadData', `${origin} ${problem}`);

  let isInSnapshot = false;

  function add(document: unknown, list?: ItemType): void {
    if (Array.isArray(document) || document instanceof LazyItems) {
      const items = Array.isArray(document) ? document : document.items;
      for (const item of items) add(item, list ?? {});
      return;
    }
    const { data } = typed.safeParse(document);
    if (!data) return;
    const object = withType(data, list, place);
    added.hasObjects ||= !!object.kind;
    // A kind such as AllowList is no list.
    if (object.kind?.endsWith('List') && !('spec' in object))
      addList(object.apiVersion ?? '', object.kind, object.items);
    else if (isSnapshot(object)) addSnapshot(reader, object, origin, addSnapshotItems);
    else addSingle(object, list !== undefined);
  }

  function addSnapshotItems(items: unknown): Set<Resource> {
    if (onDocument)
      throw refuse('is a snapshot, and so no part of a proposal. Keep it elsewhere, and give it with -f.');
    isInSnapshot = true;
    add(items);
    return added.kinds;
  }

  function addList(apiVersion: string, kind: string, items: unknown): void {
    const itemType = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
    const resource = wanted.find({ apiVersion, kind: itemType.kind ?? '' });
    if (resource && !resource.namespaced) reader.cover(resource);
    added.hasEmptyList ||= Array.isArray(items) ? items.length === 0 : !items;
    if (typeof items === 'object' && items) add(items, itemType);
  }

  function addSingle(object: Typed, wasListed: boolean): void {
    const apiVersion = object.apiVersion ?? '';
    const kind = object.kind ?? '';
    // `oc get` writes a list's kind and metadata after its items.
    if (apiVersion && 'items' in object && !('metadata' in object)) {
      throw refuse(
        'is cut off. It has the items of a list, but the kind that should follow them is missing. Save the file again.',
      );
    }
    onDocument?.(object, origin);
    // `oc apply` takes any object that has items for a list.
    if (onDocument && kind && object.items) add(object.items, {});
    if (apiVersion ? wanted.find({ apiVersion, kind }) : wanted.hasKindNamed(kind)) {
      addObject(object, kind, wasListed);
      return;
    }
    const meant = misspeltKind(apiVersion, kind, wanted);
    if (meant) throw refuse(`has the kind ${JSON.stringify(clip(kind, 100))}, which must be spelled ${meant.kind}.`);
    added.lookAlike ??= whyNotRead(object, wanted);
  }

  function addObject(raw: unknown, kind: string, wasListed: boolean): void {
    const { data: object, error } = identified.safeParse(raw);
    if (error) throw refuse(`has a ${kind} that is malformed at ${firstIssue(error)}.`);
    if (reader.snapshot) throw notAlone(origin);
    // A must-gather's folder is whole only if all of its files can be read.
    const earlier = reader.add({ origin, object }, wasListed && !place?.collection && !isInSnapshot);
    const uids = [earlier?.object.metadata.uid, object.metadata.uid];
    const isClash = uids.every(Boolean) && uids[0] !== uids[1];
    if (earlier && !onDocument && isFromOtherCluster(earlier.object, object)) {
      const cure =
        'Run Poolwarden on the files of each cluster separately. If they are of one cluster, leave out the older dump.';
      const seems = earlier.origin === origin ? 'seems to hold' : `and ${earlier.origin} seem to be`;
      throw refuse(`${seems} dumps of two clusters, because each has its own ${kind} ${object.metadata.name}. ${cure}`);
    }
    if (isClash) added.clash ??= { origin, object };
    const resource = wanted.find(object);
    if (resource) added.kinds.add(resource);
  }

  for (const document of readDocuments(bytes, origin)) {
    if (typeof document === 'object') add(document);
    // Tools that remove secrets from a must-gather leave a sentence in place of a file's contents.
    else if (place?.collection) return { ...added, hasEmptyList: false, kinds: new Set() };
    else
      throw refuse(
        'holds plain text, not Kubernetes objects. Save the objects with the option -o yaml or -o json of oc get.',
      );
  }
  return added;
}
