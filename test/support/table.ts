import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { afterWrites, clusterOf, planWith } from './memory.ts';

export const NOW = '2026-06-01T12:00:00.000Z';
export const secondsAgo = (seconds) => new Date(Date.parse(NOW) - seconds * 1000).toISOString();

/** A write as a row states it: `['patch Node a', patch]`. The precondition has its own tests. */
function asRow({ verb, kind, name, subresource, patch, object }) {
  const target = [verb, kind, name, subresource].filter(Boolean).join(' ');
  if (!patch) return object ? [target, object] : [target];
  if (Array.isArray(patch)) return [target, patch.slice(1)];
  const { resourceVersion: _, ...metadata } = patch.metadata;
  return [target, { ...patch, metadata: Object.keys(metadata).length > 0 ? metadata : undefined }];
}

/** Each row names objects, the verdict and the exact writes. After those writes, planning again must give none. */
export function ruleTable(rule, defaultKey, rows) {
  beforeEach(() => vi.useFakeTimers({ now: new Date(NOW), toFake: ['Date'] }));
  afterEach(() => vi.useRealTimers());

  for (const { name, objects, key = defaultKey, env, verdict, says = [], writes = [] } of rows) {
    test(name, async () => {
      const [result] = await planWith(clusterOf(objects), rule, key, env);
      expect(`${result.outcome} ${result.reason}`, result.message).toBe(verdict);
      expect(result.writes.map(asRow)).toEqual(writes);
      for (const words of says) expect(result.message).toContain(words);

      const [again] = await planWith(clusterOf(afterWrites(objects, result.writes)), rule, key, env);
      expect(again.writes).toEqual([]);
    });
  }
}
