import { FileReader } from '../../shared/cluster/file-reader.ts';
import { distinct } from '../../shared/data.ts';
import { messageOf, PoolwardenError } from '../../shared/errors.ts';
import { Progress } from '../output/progress.ts';
import { warn } from '../output/warn.ts';
import { addFile, type OnDocument } from './documents.ts';
import { openInput } from './input.ts';
import { Layout } from './layout/layout.ts';
import { type Loading, loadTree } from './load-tree.ts';
import type { WantedKinds } from './wanted-kinds.ts';
import { Warnings } from './warnings.ts';

interface LoadOptions {
  onDocument?: OnDocument;
  /** `file` is set if the warning is about one file. */
  onWarning?(message: string, file: string | undefined): void;
  /** Ends the advice for a skipped file: "To read it, give its own path ...". */
  whereToGivePaths?: string;
}

/** Reads files, folders, archives and "-". */
export async function loadFiles(
  paths: string[],
  wanted: WantedKinds,
  { onDocument, onWarning = (message) => warn(message), whereToGivePaths = 'to -f' }: LoadOptions = {},
): Promise<FileReader> {
  const loading = { reader: new FileReader(), wanted, warnings: new Warnings(whereToGivePaths), onDocument };
  try {
    for (const path of distinct(paths)) await loadPath(path, loading);
  } finally {
    // A warning may explain an error, such as that of a folder in which every file was skipped.
    for (const { message, file } of loading.warnings.toShow(loading.reader)) onWarning(message, file);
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
    if (error instanceof PoolwardenError) throw error;
    throw new PoolwardenError('BadUsage', `Cannot read ${origin}: ${messageOf(error)}`, { cause: error });
  } finally {
    progress.clear();
  }
}

/** A folder may well hold other YAML, but a file that was named is meant to hold objects. */
function loadNamedFile(bytes: Buffer, origin: string, { reader, wanted, warnings, onDocument }: Loading): void {
  const added = addFile(reader, bytes, origin, wanted, undefined, onDocument);
  warnings.addFile(origin, added);
  if (!added.hasObjects) warnings.addEmptyFile(origin, bytes.length === 0 ? 'is empty' : 'holds no Kubernetes object');
}
