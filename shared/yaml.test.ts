import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SEEDED } from '../test/support/property.ts';
import { parseDocuments } from './yaml.ts';

const read = (text) => parseDocuments(text, 'x');

// Each value is what `kubectl label --local -o json` 1.32 prints for the spelling.
test.each([
  ['0644', 420],
  ['0o644', 420],
  ['-0644', -420],
  ['089', 89],
  ['0', 0],
  ['+12', 12],
  ['1_000', 1000],
  ['0X1F', 31],
  ['-0b11', -3],
  ['0xffffffffffffffff', 2 ** 64],
  ['0x10000000000000000', '0x10000000000000000'],
  ['-0x8000000000000001', '-0x8000000000000001'],
  ['123456789012345678901234567890', 1.2345678901234568e29],
  ['1e3', 1000],
  ['1e999', '1e999'],
  ['.5', 0.5],
  ['._5', '._5'],
  ['_1', '_1'],
  ['12:30', '12:30'],
  ['2026-01-02', '2026-01-02'],
  ['Off', false],
  ['y', true],
  ['!!binary aGk=', 'hi'],
  ['!!timestamp 2026-01-02', '2026-01-02'],
])('%s is read as %j', (spelling, value) => expect(read(`a: ${spelling}`)).toEqual([{ a: value }]));

test('aliases and merges are read', () =>
  expect(read('a: &base {b: 1, c: 2}\nd: {<<: *base, c: 3}\ne: *base')).toEqual([
    { a: { b: 1, c: 2 }, d: { b: 1, c: 3 }, e: { b: 1, c: 2 } },
  ]));

const doubling = Array.from({ length: 60 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n');
const repeated = `b: [${'*a, '.repeat(2000)}]`;

test.each([
  ['aliases of aliases', `a0: &a0 []\n${doubling}`],
  ['many aliases of a long string', `a: &a ${'x'.repeat(50_000)}\n${repeated}`],
  ['many aliases of a long key', `a: &a {${'x'.repeat(1000)}: 1}\n${repeated}`],
])('%s are refused', (_, text) => expect(() => read(text)).toThrow('aliases (*name) repeat too much'));

test.each([
  ['JSON', (depth) => `${'['.repeat(depth)}1${']'.repeat(depth)}`],
  ['YAML', (depth) => `${'- '.repeat(depth)}a`],
  ['aliases', (depth) => `- &a ${'['.repeat(50)}${']'.repeat(50)}\n${'- '.repeat(depth - 50)}*a`],
])('%s may be nested 100 deep, and no deeper', (_, nested) => {
  expect(read(nested(100))).toHaveLength(1);
  for (const depth of [101, 50_000]) expect(() => read(nested(depth))).toThrow('nested more than 100 deep');
});

test.each(['*hunter2', '!hunter2 a', '!hunter2 [a]', '!!hunter2 {}', '!hunter2!a b', '!<hunter2^> a', '!!int hunter2'])(
  'the error for %s has the line, and not the value',
  (value) =>
    expect(() => read(`a: 1\npassword: ${value}`)).toThrow(/^x is not valid YAML or JSON: line 2: (?!.*hunter)/),
);

test('no error quotes the text', () => {
  const pieces = fc.constantFrom('hunter2', 'hunter2', '%TAG ', '%ff', '---\n', '<<', ': ', ...'*&!<>%"\'\\[]{},|@ \n');
  let refused = 0;
  for (const text of fc.sample(fc.string({ unit: pieces }), { ...SEEDED, numRuns: 5000 })) {
    try {
      read(text);
    } catch (error) {
      refused++;
      expect(error.message, text).toMatch(/^x is (?!.*hunter)/);
    }
  }
  expect(refused).toBeGreaterThan(0);
});
