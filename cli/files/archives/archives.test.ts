import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { dump } from 'js-yaml';
import { pack } from 'tar-stream';
import { expect, test } from 'vitest';
import { Nodes } from '../../../shared/openshift/core.ts';
import { tarOf, xzOf, zipOf } from '../../../test/support/archives.ts';
import { fileWith, loadWithWarnings } from '../../../test/support/files.ts';
import { tarEntries } from './tar.ts';

const node = (name) => dump({ apiVersion: 'v1', kind: 'Node', metadata: { name } });
const FILES = { 'a.yaml': node('a'), 'b.yaml': node('b'), 'c.log': 'text'.repeat(300) };
const load = (name, bytes) => loadWithWarnings([fileWith(name, bytes)]);
const tar = await tarOf(FILES);
const ARCHIVES = { 'a.tar': tar.subarray(0, -512), 'a.tgz': gzipSync(tar), 'a.txz': xzOf(tar), 'a.zip': zipOf(FILES) };

test.each(Object.entries(ARCHIVES))('%s is refused wherever it is cut off', async (name, bytes) => {
  expect(await (await load(name, bytes)).reader.list(Nodes)).toHaveLength(2);
  const step = name === 'a.tar' ? 128 : Math.ceil(bytes.length / 30);
  for (const length of [...Array.from({ length: bytes.length / step }, (_, n) => n * step), bytes.length - 1]) {
    await expect(load(name, bytes.subarray(0, length)), `${length}`).rejects.toThrow(`${name} is cut off or damaged`);
  }
});

const flipped = (bytes, at) => bytes.map((byte, index) => (index === at ? byte ^ 1 : byte));

test.each([
  ['a.tar', flipped(tar, 1030), 'damaged'],
  ['a.tgz', flipped(ARCHIVES['a.tgz'], ARCHIVES['a.tgz'].length - 6), 'damaged'],
  ['a.txz', flipped(ARCHIVES['a.txz'], 3000), 'damaged'],
  ['a.zip', zipOf(FILES, { checksum: 1 }), 'the checksum of a.yaml is wrong'],
  ['a.zip', zipOf(FILES, { size: 5 }), 'damaged'],
  ['a.zip', zipOf(FILES, { size: 2 ** 29 }), 'a.yaml is over the limit of 256 MiB'],
  ['a.zip', zipOf({ ...FILES, d: '', e: '' }, { size: 4e9 }), 'over the limit of 16 GiB unpacked'],
  ['a.zip', zipOf({ 'notes.txt': '' }), 'holds no must-gather'],
  ['a.tar.zst', Buffer.from('28b52ffd00', 'hex'), 'is a zstd archive'],
  ['a.yaml.xz', xzOf(Buffer.from(node('a'))), 'xz data with no tar archive'],
])('%s is refused with the cause (%#)', (name, bytes, cause) => expect(load(name, bytes)).rejects.toThrow(cause));

test('a huge file is refused by its header', async () => {
  const archive = pack();
  archive.entry({ name: 'huge.log', size: 17 * 2 ** 30 }).write(Buffer.alloc(4096));
  const { value: header } = await archive[Symbol.asyncIterator]().next();
  await expect(load('a.tar', Buffer.concat([header, Buffer.alloc(4096)]))).rejects.toThrow('16 GiB unpacked');
});

test('endless zeros after the last file are refused', async () => {
  function* endless() {
    for (;;) yield Buffer.alloc(2 ** 20);
  }
  await expect(tarEntries(Readable.from(endless()), 'x').next()).rejects.toThrow('long after its last file');
});

test('a link in place of a file leaves a gap', async () => {
  const archive = pack();
  archive.entry({ name: 'cluster-scoped-resources/core/nodes/', type: 'directory' });
  archive.entry({ name: 'cluster-scoped-resources/core/nodes/a.yaml' }, node('a'));
  archive.entry({ name: 'cluster-scoped-resources/core/nodes/b.yaml', type: 'symlink', linkname: 'elsewhere' });
  archive.finalize();
  const { reader } = await load('a.tar', await buffer(archive));
  expect([(await reader.list(Nodes)).length, reader.covers(Nodes)]).toEqual([1, false]);
});

test('a file too large for the spare room is read in a second pass', async () => {
  const { reader } = await load(
    'a.tar',
    await tarOf({ ...FILES, 'large.yaml': `${node('c')}# ${'x'.repeat(33 * 2 ** 20)}` }),
  );
  expect(await reader.list(Nodes)).toHaveLength(3);
});

test('a single file may be compressed with gzip', async () =>
  expect(await (await load('a.yaml.gz', gzipSync(node('a')))).reader.list(Nodes)).toHaveLength(1));
