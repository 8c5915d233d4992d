import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import xz from 'xz-decompress';
import { messageOf, PoolwardenError } from '../../../shared/errors.ts';
import { type Chunks, UNPACK_IT } from '../chunks.ts';

export const ARCHIVE_NAME = /\.(tar|tar\.[gx]z|t[gx]z|zip)$/i;

const SIGNATURES = {
  gzip: /^1f8b/,
  xz: /^fd377a585a00/,
  zip: /^504b(0304|0506)/,
  bzip2: /^425a683.314159265359/,
  zstd: /^28b52ffd/,
  '7z': /^377abcaf271c/,
  rar: /^526172211a07/,
};
type Format = keyof typeof SIGNATURES | 'tar';

/** Tells the format from the first bytes, because the file's name may be wrong or absent. Undefined for text. */
export function formatOf(head: Buffer): Format | undefined {
  if (/^ustar(\0| {2}\0)/.test(head.toString('latin1', 257, 265))) return 'tar';
  const start = head.toString('hex', 0, 10);
  return (Object.keys(SIGNATURES) as (keyof typeof SIGNATURES)[]).find((format) => SIGNATURES[format].test(start));
}

export function decompress(chunks: Chunks, format: 'gzip' | 'xz'): Chunks {
  if (format === 'xz') return new xz.XzReadableStream(Readable.toWeb(Readable.from(chunks)));
  // An error reaches whoever reads the last stream. Large chunks spare most of the calls to zlib.
  return pipeline(chunks, createGunzip({ chunkSize: 256 * 1024 }), () => {});
}

export function damaged(origin: string, cause: unknown): PoolwardenError {
  if (cause instanceof PoolwardenError) return cause;
  // The xz library gives only a number, and 6 stands for options that it lacks.
  const [, xzCode] = /^get_next_output .* (\d+)$/.exec(messageOf(cause)) ?? [];
  if (xzCode === '6') {
    const problem = 'uses an option of xz that Poolwarden cannot read, such as a SHA-256 check';
    return new PoolwardenError('BadData', `${origin} ${problem}. ${UNPACK_IT}`, { cause });
  }
  const detail = xzCode ? `xz error ${xzCode}` : messageOf(cause).replace(/\.$/, '');
  return new PoolwardenError('BadData', `${origin} is cut off or damaged (${detail}). Get a new copy of it.`, {
    cause,
  });
}
