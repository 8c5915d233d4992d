#!/usr/bin/env node
// The package's `bin`. A function starts from zero while an event waits, so `serve` loads a bundle of its own,
// through V8's code cache. V8 ignores a cache that another version of it wrote.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';
import type * as Serve from './serve.ts';

const bundle = join(import.meta.dirname, 'serve.cjs');
const cache = join(import.meta.dirname, 'serve.cache');
const load = createRequire(bundle);

function loadServe(cachedData: Buffer | undefined): { script: Script; serve: typeof Serve } {
  const source = `(function (module, require) {${readFileSync(bundle, 'utf8')}\n})`;
  const script = new Script(source, { filename: bundle, cachedData });
  const module = { exports: {} as typeof Serve };
  script.runInThisContext()(module, load);
  return { script, serve: module.exports };
}

async function launch([command, name, ...others]: string[]): Promise<void> {
  if (command === '--write-code-cache') {
    // V8 compiles a function when it is first called, and the cache should hold those of the first event too.
    // The flag is put back before writing, as a cache made under other flags is refused.
    const { setFlagsFromString } = process.getBuiltinModule('node:v8');
    setFlagsFromString('--no-lazy');
    const { script } = loadServe(undefined);
    setFlagsFromString('--lazy');
    writeFileSync(cache, script.createCachedData());
  } else if (command === 'serve' && name && !name.startsWith('-') && others.length === 0) {
    await loadServe(existsSync(cache) ? readFileSync(cache) : undefined).serve.serve(name, {});
  } else {
    load('./commands.cjs');
  }
}

launch(process.argv.slice(2)).catch((error: unknown) => {
  console.error(`poolwarden: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 2;
});
