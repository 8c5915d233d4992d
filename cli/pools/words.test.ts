import { expect, test } from 'vitest';
import { valueLines } from './words.ts';

test.each([
  [
    ['a', 'b'],
    ['b', 'c'],
    ['+ c', '- a'],
  ],
  [['a'], ['a', 'b', 'a'], ['+ b', '+ a']],
  [['', 'a', ''], ['', 'a'], ['- ']],
  [['a', 'b'], ['b', 'a'], ['the same items, in another order']],
])('a list that goes from %j to %j shows %j', (before, after, lines) => {
  expect(valueLines({ cause: 'kernelArguments', actions: [], sources: [], before, after })).toEqual(lines);
});
