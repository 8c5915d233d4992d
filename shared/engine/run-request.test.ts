import { expect, test } from 'vitest';
import { logRun } from './run-request.ts';

test.each([
  ['failed', 'error'],
  ['blocked', 'warn'],
  ['changed', 'info'],
  ['planned', 'info'],
  ['waiting', 'info'],
  ['unchanged', 'debug'],
])('a run that ends as %s logs at %s', (outcome, level) => {
  const used = [];
  const log = Object.fromEntries(['debug', 'info', 'warn', 'error'].map((name) => [name, () => used.push(name)]));
  logRun(log, { outcome, writes: [] }, { kind: 'sweep' });
  expect(used).toEqual([level]);
});
