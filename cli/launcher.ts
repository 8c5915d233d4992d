#!/usr/bin/env node
// The package's `bin`. An event waits while a function starts, so `serve` loads a bundle of its own, through V8's code cache.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { compile } from './code-cache.ts';
import type * as Serve from './serve.ts';

const bundle = join(import.meta.dirname, 'serve.cjs');
const load = createRequire(bundle);

function loadServe(): typeof Serve {
  // Node applies a source map only to a file that it has loaded itself.
  if (process.sourceMapsEnabled) return load(bundle);
  const module = { exports: {} as typeof Serve };
  compile(bundle).runInThisContext()(module, load);
  return module.exports;
}

async function launch([command, name, ...others]: string[]): Promise<void> {
  if (command === 'serve' && name && !name.startsWith('-') && others.length === 0) await loadServe().serve(name, {});
  else load('./commands.cjs');
}

launch(process.argv.slice(2)).catch((error: unknown) => {
  console.error(`poolwarden: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 2;
});
