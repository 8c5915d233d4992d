import { expect, test } from 'vitest';
import { KeptObjects } from './kept-objects.ts';

const ofSize = (size) => ({ metadata: { name: 'x'.repeat(size - '{"metadata":{"name":""}}'.length) } });
const keptOf = (kept, ids) => ids.filter((id) => kept.get(id));

test('when it is full, the object that was used longest ago goes', () => {
  const kept = new KeptObjects(300);
  for (const id of ['a', 'b', 'c']) kept.set(id, ofSize(100));
  kept.get('a');
  kept.set('d', ofSize(100));
  expect(keptOf(kept, ['a', 'b', 'c', 'd'])).toEqual(['a', 'c', 'd']);
});

test('an object that is replaced or forgotten gives its room back', () => {
  const kept = new KeptObjects(300);
  for (const id of ['a', 'b', 'b', 'b', 'c']) kept.set(id, ofSize(100));
  kept.set('c', undefined);
  kept.set('d', ofSize(100));
  expect(keptOf(kept, ['a', 'b', 'c', 'd'])).toEqual(['a', 'b', 'd']);
});

test('an object that is larger than all the room is not kept', () => {
  const kept = new KeptObjects(300);
  kept.set('a', ofSize(301));
  expect(kept.get('a')).toBeUndefined();
});
