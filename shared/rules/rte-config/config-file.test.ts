import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SEEDED } from '../../../test/support/property.ts';
import { parseDocuments } from '../../yaml.ts';
import { scalar } from './config-file.ts';

test.each(
  Object.entries({
    'job-*': 'job-*',
    '*': "'*'",
    '?a': '?a',
    '[ab]*': "'[ab]*'",
    '': '""',
    '007': '"007"',
    '1e3': '"1e3"',
    '0x1f': '"0x1f"',
    on: '"on"',
    null: '"null"',
    '2026-01-02': '"2026-01-02"',
    '1-2': '1-2',
    "'a": "'''a'",
  }),
)('%j is written %s', (value, written) => expect(scalar(value)).toBe(written));

test('any text reads back as itself, so that we never see drift in our own file', () => {
  const tricky = fc.string({ unit: fc.constantFrom(...'*?[]-:#!<=~_.\'"\\ \n0189exnoyé'), maxLength: 5 });
  fc.assert(
    fc.property(fc.oneof(tricky, fc.string()), (value) => {
      expect(parseDocuments(`a:\n  ${scalar(value)}: ${scalar(value)}\n`, 'x')).toEqual([{ a: { [value]: value } }]);
    }),
    { ...SEEDED, numRuns: 5000 },
  );
});
