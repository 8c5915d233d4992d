import { FileReader } from '../../shared/cluster/file-reader.ts';
import { distinct } from '../../shared/data.ts';
import { Progress } from '../output/progress.ts';
import { warn } from '../output/warn.ts';
import { addFile } from './documents.ts';
import { cannotRead, openInput } from './input.ts';
import { Layout } from './layout/layout.ts';
import { type Loading, loadTree } from './load-tree.ts';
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
