import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dump } from 'js-yaml';
import { onTestFinished, vi } from 'vitest';
import { loadFiles } from '../../cli/files/load.ts';
import { temporaryFolder } from '../../sandbox/processes.ts';
import { kindsOfRules } from './memory.ts';

// Files are given by path. An object is written as YAML.
export const bytesOf = (content) =>
  Buffer.from(typeof content === 'string' || Buffer.isBuffer(content) ? content : dump(content));

export function folderWith(files) {
  const { path, remove } = temporaryFolder();
  onTestFinished(remove);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), bytesOf(content));
  }
  return path;
}

export const fileWith = (name, content) => join(folderWith({ [name]: content }), name);

export async function loadWithWarnings(paths, wanted = kindsOfRules) {
  const stderr = vi.spyOn(console, 'error').mockImplementation(() => {});
  try {
    return { reader: await loadFiles(paths, wanted), warnings: stderr.mock.calls.map(([line]) => line) };
  } finally {
    stderr.mockRestore();
  }
}

/** The same as `folderWith`, but an object is written as JSON. */
export function folderWithJson(files) {
  const asText = (content) => (typeof content === 'string' ? content : JSON.stringify(content));
  return folderWith(Object.fromEntries(Object.entries(files).map(([name, content]) => [name, asText(content)])));
}
