import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dump } from 'js-yaml';
import { onTestFinished, vi } from 'vitest';
import { loadFiles } from '../../cli/files/load.ts';
import { temporaryFolder } from '../../sandbox/processes.ts';
import { kindsOfRules } from './memory.ts';

/** Text and bytes stay as they are. An object becomes YAML. */
export const bytesOf = (content) =>
  Buffer.from(typeof content === 'string' || Buffer.isBuffer(content) ? content : dump(content));

/** Makes a folder that lasts until the test ends. `files` gives the content of each file by its path. */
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

const jsonOf = (content) => (typeof content === 'string' ? content : JSON.stringify(content));

/** The same as `folderWith`, but an object is written as JSON. */
export function folderWithJson(files) {
  return folderWith(Object.fromEntries(Object.entries(files).map(([name, content]) => [name, jsonOf(content)])));
}

/** Returns a function that writes a file into a folder of this test, and returns its path. An object becomes JSON. */
export function testFiles() {
  const folder = folderWith({});
  return (name, content) => {
    const file = join(folder, name);
    mkdirSync(dirname(file), { recursive: true });
    // Some of these files are scripts, which must be executable.
    writeFileSync(file, jsonOf(content), { mode: 0o700 });
    return file;
  };
}
