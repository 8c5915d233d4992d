import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damaged, orRefused, SEEDED } from '../../test/support/property.ts';
import { decodeContents } from './machine-configs.ts';

const bytes = fc.uint8Array({ maxLength: 60 }).map((array) => Buffer.from(array));
const encoder = fc.constantFrom(
  (data) => `data:text/plain;charset=utf-8;base64,${data.toString('base64')}`,
  (data) => `data:;base64,${encodeURIComponent(data.toString('base64'))}`,
  (data) => `data:,${data.toString('hex').replace(/../g, '%$&')}`,
  (data) => `data:text/plain,${escape(data.toString('latin1'))}`,
);

test('any bytes come back from any encoding, gzipped or not', () => {
  fc.assert(
    fc.property(bytes, encoder, fc.boolean(), (data, encode, zip) =>
      decodeContents(encode(zip ? gzipSync(data) : data), zip ? 'gzip' : '', 'x').equals(data),
    ),
    SEEDED,
  );
});

test('damaged base64 is refused, or is still base64', () => {
  fc.assert(
    fc.property(damaged(bytes.map((data) => data.toString('base64'))), (payload) => {
      const decoded = orRefused(() => decodeContents(`data:;base64,${payload}`, '', 'x'));
      if (decoded) expect(unescape(payload)).toMatch(/^[\w+/\s-]*=?\s*=?\s*$/);
    }),
    SEEDED,
  );
});

test('a damaged gzip never gives other content', () => {
  const data = Buffer.from('topologyManagerPolicy: restricted\n');
  fc.assert(
    fc.property(
      damaged(encoder.map((encode) => encode(gzipSync(data)))),
      (source) => orRefused(() => decodeContents(source, 'gzip', 'x'))?.equals(data) ?? true,
    ),
    SEEDED,
  );
});
