import { runInNewContext } from 'node:vm';

/**
 * Left alone, V8 lets garbage grow past our memory targets (docs/performance.md). Node warns against
 * setting flags in a running process, but this one only tunes the collector, and works however Node was started.
 * It counts from the next full collection, so one is made.
 * Both wait until a first event, or a small cluster, is likely answered: after a change of flags, V8 refuses Node's own code caches.
 */
export function keepHeapSmall(): void {
  setTimeout(() => {
    const { setFlagsFromString } = process.getBuiltinModule('node:v8');
    for (const flag of ['--optimize-for-size', '--expose-gc']) setFlagsFromString(flag);
    runInNewContext('globalThis.gc?.()');
  }, 250).unref();
}
