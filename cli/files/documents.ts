import * as z from 'zod';
import type { FileReader, Found } from '../../shared/cluster/file-reader.ts';
import { decodeText } from '../../shared/data.ts';
import { firstIssue, PoolwardenError } from '../../shared/errors.ts';
import { parseDocuments } from '../../shared/yaml.ts';
import type { WantedKinds } from './wanted-kinds.ts';

const typed = z.looseObject({
  apiVersion: z.string().optional(),
  kind: z.string().nullish(),
  items: z.unknown().optional(),
});
const named = z.looseObject({ name: z.string().min(1), namespace: z.string().nullish() });
const identified = z.looseObject({ apiVersion: z.string(), kind: z.string(), metadata: named });
const MAX_LIST_DEPTH = 8;

/** gzip, zip or xz by their first bytes, or tar. */
function isArchive(bytes: Uint8Array): boolean {
  const head = Buffer.from(bytes.subarray(0, 262));
  return /^(1f8b|504b0304|fd377a585a)/.test(head.toString('hex', 0, 5)) || head.toString('latin1', 257) === 'ustar';
}

export interface Added {
  /** Objects that another cluster's object had the name of. */
  clashes: Found[];
  /** False if nothing in the file has a kind, even one that no rule reads. */
  hasObjects: boolean;
}

/** Adds the objects of one file that a rule may read. */
export function addFile(reader: FileReader, bytes: Uint8Array, origin: string, wanted: WantedKinds): Added {
  if (isArchive(bytes)) {
    throw new PoolwardenError('BadData', `${origin} is an archive. Unpack it, and name the folder.`);
  }
  const clashes: Found[] = [];
  const lists = new Set<unknown>();
  let hasObjects = false;

  function add(document: unknown, list?: { apiVersion?: string; kind?: string }, depth = 0): void {
    if (Array.isArray(document)) {
      // Through YAML's aliases a list can contain itself, or one list a million times.
      if (depth >= MAX_LIST_DEPTH || lists.has(document)) {
        throw new PoolwardenError(
          'BadData',
          `${origin} has lists nested over ${MAX_LIST_DEPTH} deep, or in themselves.`,
        );
      }
      lists.add(document);
      for (const item of document) add(item, list ?? {}, depth + 1);
      return;
    }
    const { data } = typed.safeParse(document);
    if (!data) return;
    // The API's own lists name the kind only once.
    const object = { ...list, ...data };
    const [apiVersion, kind] = [object.apiVersion ?? '', object.kind ?? ''];
    hasObjects ||= kind !== '';
    // `oc get` writes a list's kind and metadata after its items.
    if (apiVersion && 'items' in data && !kind.endsWith('List') && !('metadata' in data)) {
      throw new PoolwardenError(
        'BadData',
        `${origin} is cut off: it has a list's items, but not its kind. Save it again.`,
      );
    }
    if (kind.endsWith('List')) {
      const itemType = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
      const resource = wanted.find({ apiVersion, kind: itemType.kind ?? '' });
      if (resource && !resource.namespaced) reader.cover(resource);
      if (Array.isArray(data.items)) add(data.items, itemType, depth);
    } else if (apiVersion ? wanted.find({ apiVersion, kind }) : wanted.hasKindNamed(kind)) {
      const parsed = identified.safeParse(object);
      if (parsed.error)
        throw new PoolwardenError(
          'BadData',
          `${origin} has a ${kind} that is malformed at ${firstIssue(parsed.error)}.`,
        );
      const found = { origin, object: parsed.data };
      const uids = [reader.add(found, list !== undefined), found].map((copy) => copy?.object.metadata.uid);
      if (uids.every(Boolean) && uids[0] !== uids[1]) clashes.push(found);
    }
  }

  for (const document of parseDocuments(decodeText(bytes), origin)) {
    if (typeof document !== 'object') {
      throw new PoolwardenError(
        'BadData',
        `${origin} holds plain text, not objects. Save them with -o yaml or -o json.`,
      );
    }
    add(document);
  }
  return { clashes, hasObjects };
}
