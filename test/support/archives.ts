import { buffer } from 'node:stream/consumers';
import { crc32, deflateRawSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { bytesOf } from './files.ts';

/** `links` gives the target of each link by its path. */
export function tarOf(files, links = {}) {
  const archive = pack();
  for (const [name, linkname] of Object.entries(links)) archive.entry({ name, linkname, type: 'symlink' });
  for (const [name, content] of Object.entries(files)) archive.entry({ name }, bytesOf(content));
  archive.finalize();
  return buffer(archive);
}

const u16 = (value) => Buffer.from([value & 255, value >> 8]);
const u32 = (value) => Buffer.concat([u16(value & 0xffff), u16(value >>> 16)]);
const hex = (digits) => Buffer.from(digits, 'hex');

/** `claims` replaces what each entry says of its `size` or `checksum`. */
export function zipOf(files, claims = {}, links = {}) {
  const bodies = [];
  const index = [];
  for (const [name, content] of Object.entries({ ...files, ...links })) {
    const path = Buffer.from(name);
    const bytes = bytesOf(content);
    const packed = deflateRawSync(bytes);
    const sizes = [claims.checksum ?? crc32(bytes), packed.length, claims.size ?? bytes.length].map(u32);
    const header = Buffer.concat([hex('14000000080000000000'), ...sizes, u16(path.length), u16(0)]);
    const mode = u16(name in links ? 0o120777 : 0);
    index.push(hex('504b01021400'), header, Buffer.alloc(8), mode, u32(Buffer.concat(bodies).length), path);
    bodies.push(hex('504b0304'), header, path, packed);
  }
  const body = Buffer.concat(bodies);
  const directory = Buffer.concat(index);
  const count = u16(Object.keys({ ...files, ...links }).length);
  return Buffer.concat([
    body,
    directory,
    hex('504b050600000000'),
    count,
    count,
    u32(directory.length),
    u32(body.length),
    u16(0),
  ]);
}

/** Node cannot write xz, but the format allows one chunk of up to 64 KiB that is not compressed. */
export function xzOf(bytes) {
  const withChecksum = (part) => Buffer.concat([part, u32(crc32(part))]);
  const padded = (part) => Buffer.concat([part, Buffer.alloc(-part.length & 3)]);
  const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >> 7)]);
  const flags = hex('0001');
  const block = Buffer.concat([
    withChecksum(hex('0200210108000000')),
    hex('01'),
    u16(bytes.length - 1).reverse(),
    bytes,
    hex('00'),
  ]);
  const index = withChecksum(padded(Buffer.from([0, 1, ...varint(block.length + 4), ...varint(bytes.length)])));
  const footer = Buffer.concat([u32(index.length / 4 - 1), flags]);
  return Buffer.concat([
    hex('fd377a585a00'),
    withChecksum(flags),
    padded(block),
    u32(crc32(bytes)),
    index,
    u32(crc32(footer)),
    footer,
    hex('595a'),
  ]);
}
