import { join, posix } from 'node:path';
import { FileReader } from '../../shared/cluster/file-reader.ts';
import { distinct } from '../../shared/data.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { Progress, warn } from '../output/terminal.ts';
import { ARCHIVE_NAME } from './archives/formats.ts';
import { addFile } from './documents.ts';
import { cannotRead, openInput } from './input.ts';
import { type Collection, DATA_FILE, Layout, type Place } from './layout.ts';
import { inWalkOrder, type TreeFile } from './tree.ts';
import type { WantedKinds } from './wanted-kinds.ts';
import { Warnings } from './warnings.ts';

/** Reads files, folders, archives and "-". */
export async function loadFiles(
  paths: string[],
  wanted: WantedKinds,
  onWarning: (message: string) => void = warn,
): Promise<FileReader> {
  const loading = { reader: new FileReader(), wanted, warnings: new Warnings() };
  try {
    for (const path of distinct(paths)) await loadPath(path, loading);
  } finally {
    // A warning may explain an error, such as that of a folder in which every file was skipped.
    for (const message of loading.warnings.toShow(loading.reader)) onWarning(message);
  }
  return loading.reader;
}

async function loadPath(path: string, loading: Loading): Promise<void> {
  const origin = path === '-' ? 'standard input' : path;
  const layout = new Layout(loading.wanted);
  const progress = new Progress(origin);
  try {
    const input = await openInput(path, origin, layout, progress);
    if ('bytes' in input) loadNamedFile(input.bytes, origin, loading);
    else await loadTree(input.files, { origin, layout, progress }, loading).finally(input.close);
  } catch (error) {
    throw cannotRead(origin, error);
  } finally {
    progress.clear();
  }
}

/** A folder may well hold other YAML, but a file that was named is meant to hold objects. */
function loadNamedFile(bytes: Buffer, origin: string, { reader, wanted, warnings }: Loading): void {
  const added = addFile(reader, bytes, origin, wanted);
  warnings.addFile(origin, added);
  if (!added.hasObjects) warnings.addEmptyFile(origin, bytes.length === 0 ? 'is empty' : 'holds no Kubernetes object');
}

interface Loading {
  reader: FileReader;
  wanted: WantedKinds;
  warnings: Warnings;
}

interface ReadCollection {
  collection: Collection;
  unreadable: string[];
}

/** Adds the files of one folder or archive, and notes which kinds it holds whole. */
async function loadTree(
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
