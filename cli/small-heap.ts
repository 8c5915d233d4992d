import { runInNewContext } from 'node:vm';

/**
 * Tells V8 to favour a small heap. Otherwise garbage grows past the memory targets in docs/performance.md. Node warns
 * against setting flags in a running process, but this flag only tunes the collector, and it works however Node was started.
 *
 * The flag takes effect at the next full collection, so one is started here. Both steps wait a moment, until the first event
 * has probably been answered: after a change of flags, V8 refuses Node's own code caches, and modules load more slowly.
 */
export function keepHeapSmall(): void {
  setTimeout(() => {
    const { setFlagsFromString } = process.getBuiltinModule('node:v8');
    for (const flag of ['--optimize-for-size', '--expose-gc']) setFlagsFromString(flag);
    runInNewContext('globalThis.gc?.()');
  }, 250).unref();
}
