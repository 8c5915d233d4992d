import { expect, test } from 'vitest';
import { DAY_MS, HOUR_MS } from '../clock.ts';
import { confirm, refund, reserve } from './budget.ts';

const at = (ms) => new Date(Date.UTC(2026, 0, 1) + ms);
const attempt = (id, resourceVersion, charge = {}) => ({
  id,
  write: { verb: 'patch', uid: 'u', resourceVersion },
  charge: { wanted: 'x', ...charge },
});
const spend = (count) =>
  Array.from({ length: count }).reduce((held, _, n) => reserve(held, attempt(`a${n}`, `${n}`), at(n)), []);

test('the sixth write in an hour is refused, until the first expires', () => {
  expect(reserve(spend(5), attempt('z', '9'), at(HOUR_MS - 1))).toBe('spent');
  expect(reserve(spend(5), attempt('z', '9'), at(HOUR_MS))).toHaveLength(5);
});

test('another wanted state has a budget of its own', () => {
  expect(reserve(spend(5), attempt('z', '9', { wanted: 'y' }), at(9))).toHaveLength(6);
});

test("the same reservation twice is one, and the loser's refund leaves the winner's count", () => {
  const winner = attempt('w', '1', { limit: 1 });
  const loser = attempt('l', '1', { limit: 1 });
  const both = reserve(reserve([], winner, at(0)), loser, at(1));
  expect(both).toHaveLength(1);
  expect(refund(both, loser)).toHaveLength(1);
  expect(refund(refund(both, loser), winner)).toEqual([]);
});

test('a follow-up is free once, straight after the write that it completes', () => {
  const completed = reserve(spend(5), attempt('n1', '7', { followUp: true }), at(9));
  expect(completed).toHaveLength(6);
  expect(reserve(completed, attempt('n2', '8', { followUp: true }), at(10))).toBe('spent');
  expect(reserve(spend(5), attempt('n1', '7', { followUp: true }), at(HOUR_MS / 2))).toBe('spent');
});

test('only a confirmed write counts for longer than an hour', () => {
  const charge = { limit: 1, windowMs: 30 * DAY_MS };
  const first = attempt('a', '1', charge);
  const held = reserve([], first, at(0));
  expect(reserve(held, attempt('b', '2', charge), at(DAY_MS))).toHaveLength(1);
  expect(reserve(confirm(held, first), attempt('b', '2', charge), at(29 * DAY_MS))).toBe('spent');
});

test('creating an object again is a second write, although both found it absent', () => {
  const creation = (id) => ({ id, write: { verb: 'create' }, charge: { wanted: 'x', limit: 1 } });
  const held = confirm(reserve([], creation('a'), at(0)), creation('a'));
  expect(reserve(held, creation('b'), at(1))).toBe('spent');
});

test('two copies whose writes of one version were both accepted have made two writes', () => {
  const first = attempt('a', '1');
  const second = attempt('b', '1');
  const shared = reserve(reserve([], first, at(0)), second, at(1));
  expect(confirm(confirm(shared, first), second).map(({ holders }) => holders)).toEqual([['a'], ['b']]);
});

test('with spacing, the second write must wait, and the third is refused', () => {
  const charge = { limit: 2, spacing: { ms: 600_000 } };
  const first = reserve([], attempt('a', '1', charge), at(0));
  expect(reserve(first, attempt('b', '2', charge), at(599_999))).toBe('too-soon');
  const second = reserve(first, attempt('b', '2', charge), at(600_000));
  expect(reserve(second, attempt('c', '3', charge), at(1_200_000))).toBe('spent');
});

test('writes that cycle through 40 wanted states are still stopped, and older states are forgotten', () => {
  const write = (held, round, states) =>
    reserve(held, attempt(`a${round}`, `${round}`, { wanted: round % states }), at(round));
  const after = (rounds, states) =>
    Array.from({ length: rounds }).reduce((held, _, round) => write(held, round, states), []);
  expect(write(after(200, 40), 200, 40)).toBe('spent');
  expect(after(100, 100).map(({ holders }) => holders[0])).toEqual(Array.from({ length: 40 }, (_, n) => `a${60 + n}`));
});
