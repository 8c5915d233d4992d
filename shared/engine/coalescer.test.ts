import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Coalescer } from './coalescer.ts';

function tracked() {
  const state = { runs: 0, active: 0, mostActive: 0 };
  const work = async () => {
    const run = ++state.runs;
    state.mostActive = Math.max(state.mostActive, ++state.active);
    await tick();
    state.active--;
    return run;
  };
  return { state, work };
}

test('callers that arrive during a run share the one that follows', async () => {
  const coalescer = new Coalescer();
  const { state, work } = tracked();
  expect(await Promise.all([1, 2, 3, 4].map(() => coalescer.run('a', work)))).toEqual([1, 2, 2, 2]);
  await tick();
  expect([state.mostActive, coalescer.size]).toEqual([1, 0]);
});

test('a forced and an ordinary run of one id are not shared and do not overlap, and other ids do not wait', async () => {
  const coalescer = new Coalescer();
  const { state, work } = tracked();
  expect(
    await Promise.all(['', 'force', '', 'force'].map((sharedWith) => coalescer.run('a', work, sharedWith))),
  ).toEqual([1, 2, 3, 2]);
  expect(state.mostActive).toBe(1);
  await Promise.all(['a', 'b'].map((id) => coalescer.run(id, work)));
  expect(state.mostActive).toBe(2);
});

test('a failed run does not make the next run fail', async () => {
  const coalescer = new Coalescer();
  const first = coalescer.run('a', () => Promise.reject(new Error('no')));
  const second = coalescer.run('a', async () => 2);
  await expect(first).rejects.toThrow('no');
  expect(await second).toBe(2);
});
