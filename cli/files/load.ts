import { readFileSync, statSync } from 'node:fs';
import { FileReader } from '../../shared/cluster/file-reader.ts';
import { distinct } from '../../shared/data.ts';
import { messageOf, PoolwardenError } from '../../shared/errors.ts';
import { warn } from '../output/warn.ts';
import { addFile } from './documents.ts';
import { searchFolder } from './find.ts';
import type { WantedKinds } from './wanted-kinds.ts';

const MAX_FILE_BYTES = 256 * 1024 * 1024;

/** Reads files, folders, must-gathers and "-". */
export async function loadFiles(paths: string[], wanted: WantedKinds): Promise<FileReader> {
  const reader = new FileReader();
  let hasWarned = false;
  for (const path of distinct(paths)) {
    try {
      for (const file of path === '-' || !statSync(path).isDirectory() ? [path] : filesIn(path, reader, wanted)) {
        const [bytes, origin] = [await read(file), file === '-' ? 'standard input' : file];
        const {
          clashes: [clash],
          hasObjects,
        } = addFile(reader, bytes, origin, wanted);
        // A folder may well hold other YAML, but a file that was named is meant.
        if (bytes.length === 0 || (file === path && !hasObjects)) {
          warn(
            `${origin} ${bytes.length === 0 ? 'is empty' : 'holds no Kubernetes object'}. Did the command that wrote it fail?`,
          );
        }
        if (!clash || hasWarned) continue;
        hasWarned = true;
        warn(
          `${clash.origin} has a second ${clash.object.kind} ${clash.object.metadata.name} with another UID. If the files come from two clusters, plan each alone.`,
        );
      }
    } catch (error) {
      throw error instanceof PoolwardenError
        ? error
        : new PoolwardenError('BadUsage', `Cannot read ${path}: ${messageOf(error)}`);
    }
  }
  return reader;
}

function filesIn(folder: string, reader: FileReader, wanted: WantedKinds): string[] {
  const { files, holds, foundAny } = searchFolder(folder, wanted);
  if (!foundAny)
    throw new PoolwardenError(
      'BadUsage',
      `${folder} holds no must-gather and no .yaml, .yml or .json file. Unpack an archive first.`,
    );
  for (const { resource, namespace } of holds) reader.cover(resource, namespace);
  return files;
}

async function read(file: string): Promise<Buffer> {
  const checkSize = (size: number): void => {
    if (size <= MAX_FILE_BYTES) return;
    throw new PoolwardenError(
      'BadUsage',
      `${file === '-' ? 'Standard input' : file} is over the limit of 256 MiB. Split it by kind.`,
    );
  };
  if (file !== '-') {
    checkSize(statSync(file).size);
    return readFileSync(file);
  }
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    checkSize(size);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
