import fc from 'fast-check';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { FileReader } from '../../shared/cluster/file-reader.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { Nodes } from '../../shared/openshift/core.ts';
import { kindsOfRules } from '../../test/support/memory.ts';
import { damaged, orRefused, SEEDED } from '../../test/support/property.ts';
import { addFile } from './documents.ts';

const nodes = fc
  .array(fc.string({ unit: 'grapheme' }), { minLength: 1, maxLength: 3 })
  .map((notes) =>
    notes.map((note, n) => ({ apiVersion: 'v1', kind: 'Node', metadata: { name: `n${n}`, annotations: { note } } })),
  );
const serialiser = fc.constantFrom(
  (items) => items.map((item) => dump(item)).join('---\n'),
  (items) => dump({ apiVersion: 'v1', kind: 'List', items }),
  (items) => JSON.stringify({ kind: 'List', items }, null, 2),
  (items) => items.map((item) => JSON.stringify(item)).join('\n'),
);
const saver = fc.constantFrom(
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  (text) => Buffer.from(text, 'utf16le'),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
);

test('objects come back whole, however they were written and saved', async () => {
  await fc.assert(
    fc.asyncProperty(nodes, serialiser, saver, async (items, serialise, save) => {
      const reader = new FileReader();
      addFile(reader, save(serialise(items)), 'x', kindsOfRules);
      expect(await reader.list(Nodes)).toMatchObject(items.map(({ metadata }) => ({ metadata })));
    }),
    SEEDED,
  );
});

test('random bytes and damaged text are read, or refused with a PoolwardenError', () => {
  const texts = fc.oneof(fc.json(), damaged(fc.tuple(nodes, serialiser).map(([items, serialise]) => serialise(items))));
  const outcomes = fc
    .sample(
      fc.oneof(
        fc.uint8Array(),
        texts.map((text) => Buffer.from(text)),
      ),
      { ...SEEDED, numRuns: 2000 },
    )
    .map((bytes) => orRefused(() => addFile(new FileReader(), bytes, 'x', kindsOfRules)) !== undefined);
  expect(new Set(outcomes)).toEqual(new Set([true, false]));
});

test.each([
  ['a list that contains itself', '&a [*a]'],
  ['lists nested without end', '['.repeat(50_000) + ']'.repeat(50_000)],
])('%s is refused', (_, text) =>
  expect(() => addFile(new FileReader(), Buffer.from(text), 'x', kindsOfRules)).toThrow('nested'),
);

test('a list cut off anywhere before its kind is whole is refused', () => {
  const text = dump({
    apiVersion: 'v1',
    items: [{ apiVersion: 'v1', kind: 'Node', metadata: { name: 'a' } }],
    kind: 'List',
  });
  for (let length = text.indexOf('items:') + 'items:'.length; length < text.length - 1; length++) {
    expect(
      () => addFile(new FileReader(), Buffer.from(text.slice(0, length)), 'x', kindsOfRules),
      text.slice(0, length),
    ).toThrow(PoolwardenError);
  }
});

test.each(['node', ' Node ', 'Node.', 'Ｎｏｄｅ'])('the kind %j is refused, not skipped', (kind) => {
  const bytes = Buffer.from(dump({ apiVersion: 'v1', kind, metadata: { name: 'a' } }));
  expect(() => addFile(new FileReader(), bytes, 'x', kindsOfRules)).toThrow('must be spelled Node');
});
