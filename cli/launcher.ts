#!/usr/bin/env node
// The package's `bin`. An event waits while a function starts, so `serve` loads a bundle of its own,
// through V8's code cache. V8 ignores a cache that another version of it wrote.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';
import type * as Serve from './serve.ts';

const bundle = join(import.meta.dirname, 'serve.cjs');
const cache = join(import.meta.dirname, 'serve.cache');
const load = createRequire(bundle);

const hashOf = (bytes: Buffer): Buffer => createHash('sha256').update(bytes).digest();

function loadServe(bytes: Buffer, cachedData: Buffer | undefined): { script: Script; serve: typeof Serve } {
  const script = new Script(`(function (module, require) {${bytes}\n})`, { filename: bundle, cachedData });
  const module = { exports: {} as typeof Serve };
  script.runInThisContext()(module, load);
  return { script, serve: module.exports };
}

/** V8 compares only the length of the source, so the file begins with the hash of the bundle that it was made from. */
function cacheFor(bytes: Buffer): Buffer | undefined {
  if (!existsSync(cache)) return undefined;
  const stored = readFileSync(cache);
  const hash = hashOf(bytes);
  return hash.equals(stored.subarray(0, hash.length)) ? stored.subarray(hash.length) : undefined;
}

async function launch([command, name, ...others]: string[]): Promise<void> {
  if (command === '--write-code-cache') {
    // V8 compiles a function when it is first called, and the cache should hold those of the first event too.
    // The flag is put back before writing, as a cache made under other flags is refused.
    const { setFlagsFromString } = process.getBuiltinModule('node:v8');
    setFlagsFromString('--no-lazy');
    const bytes = readFileSync(bundle);
    const { script } = loadServe(bytes, undefined);
    setFlagsFromString('--lazy');
    writeFileSync(cache, Buffer.concat([hashOf(bytes), script.createCachedData()]));
  } else if (command === 'serve' && name && !name.startsWith('-') && others.length === 0) {
    const bytes = readFileSync(bundle);
    await loadServe(bytes, cacheFor(bytes)).serve.serve(name, {});
  } else {
    load('./commands.cjs');
  }
}

launch(process.argv.slice(2)).catch((error: unknown) => {
  console.error(`poolwarden: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 2;
});
