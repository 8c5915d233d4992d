// V8's code cache for the bundle of `serve`. V8 ignores a cache that it wrote in another version, or under other flags.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { Script } from 'node:vm';

const cacheFileOf = (bundle: string): string => bundle.replace(/\.cjs$/, '.cache');
const hashOf = (bytes: Buffer): Buffer => createHash('sha256').update(bytes).digest();

/** The script's value is a function that takes `module` and `require`. */
export function compile(bundle: string): Script {
  const bytes = readFileSync(bundle);
  const cachedData = readCache(bundle, bytes);
  return new Script(`(function (module, require) {${bytes}\n})`, { filename: bundle, cachedData });
}

/** V8 compares only the length of the source, so the file begins with the hash of the bundle that it was made from. */
export function writeCache(bundle: string, script: Script): void {
  writeFileSync(cacheFileOf(bundle), Buffer.concat([hashOf(readFileSync(bundle)), script.createCachedData()]));
}

function readCache(bundle: string, bytes: Buffer): Buffer | undefined {
  if (!existsSync(cacheFileOf(bundle))) return undefined;
  const stored = readFileSync(cacheFileOf(bundle));
  const hash = hashOf(bytes);
  return hash.equals(stored.subarray(0, hash.length)) ? stored.subarray(hash.length) : undefined;
}
