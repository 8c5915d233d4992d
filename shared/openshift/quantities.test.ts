import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damaged, SEEDED } from '../../test/support/property.ts';
import { formatDuration, parseDuration } from './quantities.ts';

test.each(
  Object.entries({
    '90s': '1m30s',
    '1h': '1h0m0s',
    '0': '0s',
    '0m': '0s',
    '.5s': '500ms',
    '2500ms': '2.5s',
    '1.5h30m': '2h0m0s',
    '1500ns': '1.5µs',
    '-60s': '-1m0s',
    '+1.s': '1s',
    '1m0.001s': '1m0.001s',
  }),
)('%s is spelt %s', (given, spelt) => expect(formatDuration(parseDuration(given))).toBe(spelt));

test.each(['', '5', 's', '.s', '1d', '1 s', '1s1', '--1s', '1.2.3s', '1constructor', '9999999h'])(
  '"%s" is no duration',
  (given) => expect(parseDuration(given)).toBeUndefined(),
);

const nanoseconds = fc.bigInt(-(2n ** 63n) + 1n, 2n ** 63n - 1n);

test('every duration reads back as it was printed', () => {
  fc.assert(
    fc.property(nanoseconds, fc.nat(18), (value, digits) => {
      const scaled = value / 10n ** BigInt(digits);
      return parseDuration(formatDuration(scaled)) === scaled;
    }),
    SEEDED,
  );
});

test("damaged text is read only where it fits Go's grammar", () => {
  const grammar = /^[-+]?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$/;
  fc.assert(
    fc.property(
      damaged(nanoseconds.map(formatDuration)),
      (text) => parseDuration(text) === undefined || grammar.test(text),
    ),
    SEEDED,
  );
});
