import { describe, expect, test } from 'vitest';
import { engineBench, refusal } from '../../test/support/engine-bench.ts';
import { configMap, configOwner } from '../../test/support/owner-rule.ts';
import { MINUTE_MS } from '../clock.ts';
import { noWrites } from '../engine/plan.ts';
import { lookAgainIn, verdictsFor, withDeadline, withNotice } from '../engine/verdict.ts';
import { PoolwardenError } from '../errors.ts';

const verdict = verdictsFor({ Waits: 'transient', Late: 'blocked', Fine: 'unchanged' });
const waitFor = (about, since?) => withDeadline(verdict('Waits', ''), { about, since, overdue: verdict('Late', '') });

/** `runWith` runs a rule that gives this verdict, or throws this error, after some minutes have passed. */
function scripted() {
  let next;
  function plan() {
    if (next instanceof Error) throw next;
    return noWrites(next);
  }
  const bench = engineBench({ ...configOwner, plan }, [configMap('team/a')]);
  function runWith(given, minutes = 0) {
    next = given;
    bench.clock.jump(minutes * MINUTE_MS);
    return bench.run();
  }
  return { ...bench, runWith };
}

test('a wait is blocked 15 minutes after it was first seen, with one Event, and a failure does not restart it', async () => {
  const { runWith, cluster, clock } = scripted();
  const endings = [await runWith(waitFor('x')), await runWith(refusal(500), 10), await runWith(waitFor('x'), 4)];
  expect(endings).toEqual(['waiting Waits', 'failed ApiError', 'waiting Waits']);
  expect([await runWith(waitFor('x'), 1), await runWith(lookAgainIn(500, waitFor('x')), 1)]).toEqual(
    Array(2).fill('blocked Late'),
  );
  expect([cluster.events.length, clock.timers.size]).toEqual([1, 0]);
});

test.each([
  ['another wait', waitFor('y')],
  ['its end', verdict('Fine', '')],
])('a wait starts anew after %s', async (_, between) => {
  const { runWith } = scripted();
  await runWith(waitFor('x'));
  await runWith(between, 10);
  expect(await runWith(waitFor('x'), 10)).toBe('waiting Waits');
});

test("the object's own time counts too, if it is a time", async () => {
  const { runWith, clock } = scripted();
  const ago = (minutes) => new Date(clock.now() - minutes * MINUTE_MS).toISOString();
  expect([await runWith(waitFor('x', ago(15))), await runWith(waitFor('x', ago(14)))]).toEqual([
    'blocked Late',
    'waiting Waits',
  ]);
  expect([await runWith(waitFor('x', '')), await runWith(waitFor('x', ''), 15)]).toEqual([
    'waiting Waits',
    'blocked Late',
  ]);
});

test('a notice gets one Event while it stays the same, and another when it changes or comes back', async () => {
  const { runWith, cluster } = scripted();
  const noting = (message, base = verdict('Fine', '')) => withNotice(base, { reason: 'Noted', message });
  for (const next of [
    noting('a'),
    noting('a'),
    refusal(500),
    noting('a', waitFor('x')),
    noting('b'),
    verdict('Fine', ''),
    noting('b'),
  ]) {
    await runWith(next, 1);
  }
  expect(cluster.events.map(({ type, message }) => `${type} ${message}`)).toEqual(['Normal a', 'Normal b', 'Normal b']);
});

describe('the age of a finding', () => {
  const late = verdict('Late', '');
  const stored = (store) => store.values().map(({ last, failure }) => [last?.reason, last?.since, failure?.reason])[0];

  test('survives a failure, which is kept beside it until a run succeeds', async () => {
    const { runWith, store, cluster, clock } = scripted();
    const start = clock.now().toISOString();
    await runWith(late);
    await runWith(refusal(500), 20);
    expect(stored(store)).toEqual(['Late', start, 'ApiError']);
    await runWith(late, 1);
    expect([stored(store), cluster.events.length]).toEqual([['Late', start, undefined], 1]);
  });

  test('survives a failure of another sort, until that one has lasted 15 minutes', async () => {
    const { runWith, store, clock } = scripted();
    const forbidden = new PoolwardenError('Forbidden', 'no');
    const start = clock.now().toISOString();
    await runWith(forbidden);
    await runWith(refusal(500), 20);
    const second = clock.now().toISOString();
    expect(stored(store)).toEqual(['Forbidden', start, 'ApiError']);
    await runWith(refusal(500), 15);
    expect(stored(store)).toEqual(['ApiError', second, undefined]);
  });

  test('starts anew if a wrong clock dated it in the future, and so does a wait', async () => {
    const { runWith, store, clock } = scripted();
    await runWith(waitFor('x'), 600);
    await runWith(waitFor('x'), -600);
    expect(await runWith(waitFor('x'), 15)).toBe('blocked Late');
    await runWith(late, -600);
    expect(stored(store)).toEqual(['Late', clock.now().toISOString(), undefined]);
  });
});

describe('an Event that was refused', () => {
  async function refusedOnce() {
    const bench = scripted();
    const { send } = bench.cluster;
    bench.cluster.send = () => Promise.reject(refusal(503));
    await bench.runWith(verdict('Late', 'It is late.'));
    await bench.runWith(verdict('Late', 'It is late.'), 1);
    bench.cluster.send = send;
    return bench;
  }

  test('is sent by the next run that can, once and with its own time, even if the finding has ended', async () => {
    const { runWith, cluster, store } = await refusedOnce();
    await runWith(verdict('Fine', ''), 10);
    await runWith(verdict('Fine', ''), 10);
    expect(cluster.events).toMatchObject([{ message: 'It is late.', firstTimestamp: '2026-06-01T12:00:00.000Z' }]);
    expect(JSON.stringify(store.values())).not.toContain('unsent');
  });

  test('is given up after a day', async () => {
    const { runWith, cluster, store } = await refusedOnce();
    await runWith(verdict('Late', 'It is late.'), 24 * 60);
    expect([cluster.events, store.values()[0].unsent]).toEqual([[], undefined]);
  });
});
