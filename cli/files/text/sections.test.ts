import { expect, test } from 'vitest';
import { outlineJson } from './sections.ts';

test.each([
  [100, 200],
  [101, undefined],
])('brackets that are %i deep are followed to %s, so that no line is the start of a long scan', (depth, end) => {
  expect(outlineJson(Buffer.from('['.repeat(depth) + ']'.repeat(depth)), 0)?.end).toBe(end);
});
