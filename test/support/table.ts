import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { engineBench } from './engine-bench.ts';
import { afterWrites, clusterOf, planWith } from './memory.ts';

export const NOW = '2026-06-01T12:00:00.000Z';
export const secondsAgo = (seconds) => new Date(Date.parse(NOW) - seconds * 1000).toISOString();

/** A write as a row states it: `['patch Node a', patch]`. Every patch must carry its precondition. */
function asRow({ verb, kind, name, subresource, patch, object, resourceVersion }) {
  const target = [verb, kind, name, subresource].filter(Boolean).join(' ');
  if (!patch) return object ? [target, object] : [target];
  if (Array.isArray(patch)) {
    expect(patch[0]).toEqual({ op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion });
    return [target, patch.slice(1)];
  }
  const { resourceVersion: precondition, ...metadata } = patch.metadata;
  expect(precondition).toBe(resourceVersion);
  return [target, { ...patch, metadata: Object.keys(metadata).length > 0 ? metadata : undefined }];
}

/** Files and roles hold only the kinds that a rule declares, so reading any other would find nothing or be refused. */
function withDeclaredReads(cluster, rule) {
  const checked =
    (verb) =>
    (kind, ...args) => {
      const isDeclared = rule.access.reads.some(
        ({ resource, verbs }) =>
          resource.plural === kind.plural && resource.apiVersion === kind.apiVersion && verbs.includes(verb),
      );
      if (!isDeclared) throw new Error(`Rule ${rule.name} must declare "${verb}" on ${kind.plural} in its access`);
      return cluster[verb](kind, ...args);
    };
  return { ...cluster, get: checked('get'), list: checked('list') };
}

const textOf = (value) =>
  JSON.stringify(value, (key, each) =>
    key === 'schema' ? undefined : each instanceof Map || each instanceof Set ? [...each] : each,
  );

/** The keys of one sweep share their reads, so a plan that changed its snapshot would mislead the next rule. */
function withUnchangedInput(rule) {
  const plan = (snapshot, now, mode) => {
    const before = textOf(snapshot);
    const planned = rule.plan(snapshot, now, mode);
    if (textOf(snapshot) !== before) throw new Error(`The plan of rule ${rule.name} changed its input`);
    return planned;
  };
  return { ...rule, plan };
}

/** What a deployed function says once nothing has changed for 15 minutes. */
async function afterWaiting(rule, key, objects) {
  const { run, clock, runtime } = engineBench(rule, []);
  runtime.objects = clusterOf(objects);
  await run({ name: key });
  clock.jump(15 * 60_000);
  return run({ name: key, dryRun: true });
}

/**
 * Each row names objects, the verdict and the exact writes. After those writes, planning again must give none. A row
 * that waits must also say, in `later`, what the verdict is 15 minutes on.
 */
export function ruleTable(rule, defaultKey, rows) {
  beforeEach(() => vi.useFakeTimers({ now: new Date(NOW), toFake: ['Date'] }));
  afterEach(() => vi.useRealTimers());

  for (const { name, objects, key = defaultKey, env, verdict, says = [], never = [], writes = [], later } of rows) {
    test(name, async () => {
      const [result] = await planWith(withDeclaredReads(clusterOf(objects), rule), withUnchangedInput(rule), key, env);
      expect(`${result.outcome} ${result.reason}`, result.message).toBe(verdict);
      expect(result.writes.map(asRow)).toEqual(writes);
      for (const words of says) expect(result.message).toContain(words);
      for (const words of never) expect(result.message).not.toContain(words);
      if (result.outcome === 'waiting' || later) expect(await afterWaiting(rule, key, objects)).toBe(later);

      const [again] = await planWith(clusterOf(afterWrites(objects, result.writes)), rule, key, env);
      expect(again.writes).toEqual([]);
    });
  }
}
