import { join, posix } from 'node:path';
import type { FileReader } from '../../shared/cluster/file-reader.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import type { Progress } from '../output/progress.ts';
import { ARCHIVE_NAME } from './archives/formats.ts';
import { addFile } from './documents.ts';
import type { Layout } from './layout/layout.ts';
import { type Collection, DATA_FILE, type Place } from './layout/place.ts';
import { inWalkOrder, type TreeFile } from './tree.ts';
import type { WantedKinds } from './wanted-kinds.ts';
import type { Warnings } from './warnings.ts';

export interface Loading {
  reader: FileReader;
  wanted: WantedKinds;
  warnings: Warnings;
}

interface ReadCollection {
  collection: Collection;
  unreadable: string[];
}

/** Adds the files of one folder or archive, and notes which kinds it holds whole. */
export async function loadTree(
  files: TreeFile[],
  { origin, layout, progress }: { origin: string; layout: Layout; progress: Progress },
  loading: Loading,
): Promise<void> {
  const collections = new Map<string, ReadCollection>();
  const wasRead = new Set<string>();

  for (const [index, file] of inWalkOrder(files).entries()) {
    progress.update(index, files.length);
    const { path } = file;
    // Skip a backup such as worker.yaml.bak in silence if worker.yaml was read. The original is always sorted first.
    if (!DATA_FILE.test(path) && wasRead.has(path.replace(/(\.\w+|~)$/, ''))) continue;
    const place = layout.placeOf(path);
    const name = join(origin, path);
    if (!place && layout.isInPlainSight(path)) await mentionIfMeant(file, name, loading.warnings);
    const isReadable = !!place && (await loadFile(file, name, place, loading));
    if (isReadable) wasRead.add(path);

    const collection = place?.collection;
    if (!collection) continue;
    const id = collection.isFolder ? posix.dirname(path) : path;
    const found = collections.get(id) ?? { collection, unreadable: [] };
    collections.set(id, found);
    if (!isReadable) found.unreadable.push(name);
  }

  for (const each of collections.values()) noteCoverage(each, loading);
  if (!layout.hasRoot && wasRead.size === 0) {
    const expected = 'no must-gather, no Insights archive, and no .yaml, .yml or .json file';
    throw new PoolwardenError('BadUsage', `${origin} holds ${expected}.`);
  }
}

function noteCoverage({ collection, unreadable }: ReadCollection, { reader, warnings }: Loading): void {
  if (unreadable.length === 0) reader.cover(collection.resource, collection.namespace);
  else {
    reader.noteGap(collection.resource, collection.namespace);
    warnings.addGap(collection, unreadable);
  }
}

/**
 * Returns false if the file does not hold the objects that its path says it should. An empty file means that the gather
 * failed, and does not count as an empty list.
 */
async function loadFile(
  file: TreeFile,
  name: string,
  place: Place,
  { reader, wanted, warnings }: Loading,
): Promise<boolean> {
  if (!file.read || !DATA_FILE.test(file.path)) {
    if (!place.collection) warnings.add('skipped', name, 'was skipped, because it is a link that cannot be followed.');
    return false;
  }
  const bytes = await file.read();
  const added = addFile(reader, bytes, name, wanted, place);
  warnings.addFile(name, added);
  const { collection } = place;
  if (collection) return added.kinds.has(collection.resource) || (added.hasEmptyList && !collection.isFolder);
  if (bytes.length === 0) warnings.addEmptyFile(name, 'is empty');
  return true;
}

async function mentionIfMeant(file: TreeFile, name: string, warnings: Warnings): Promise<void> {
  if (ARCHIVE_NAME.test(name)) {
    warnings.addPassedOver(name, 'is an archive, and was skipped');
  } else if (await file.looksLikeManifest()) {
    const why = DATA_FILE.test(name)
      ? 'it lies inside a must-gather or Insights archive, where only the standard paths are read'
      : 'its name does not end in .yaml, .yml or .json';
    warnings.addPassedOver(name, `looks like a manifest, but was skipped, because ${why}`);
  }
}
