import { gunzipSync } from 'node:zlib';
import { messageOf, PoolwardenError } from '../errors.ts';

const MAX_UNPACKED_BYTES = 4 * 1024 * 1024;

/** The bytes of an Ignition file's `contents`. An error names `origin` and the cause, but never the content. */
export function decodeContents(source: string, compression: string, origin: string): Buffer {
  const refuse = (cause: string): never => {
    throw new PoolwardenError('BadData', `Cannot read ${origin}: ${cause}.`);
  };
  const comma = source.indexOf(',');
  if (!source.startsWith('data:') || comma < 0) refuse('its source is not a data URL');
  const payload = source.slice(comma + 1);
  if (/%(?![0-9a-f]{2})/i.test(payload)) refuse('its percent-encoding is broken');

  let bytes = percentDecode(payload);
  if (source.slice(0, comma).endsWith(';base64')) {
    const encoded = bytes.toString('latin1').replace(/\s/g, '');
    bytes = Buffer.from(encoded, 'base64');
    // Node skips whatever is not base64, so only a round trip shows damage.
    if (bytes.toString('base64url').length !== encoded.replace(/={1,2}$/, '').length) refuse('its base64 is broken');
  }
  if (compression && compression !== 'gzip') refuse('its compression is not gzip');
  try {
    if (compression) bytes = gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES });
  } catch (error) {
    refuse(error instanceof RangeError ? 'it is over 4 MiB unpacked' : `its gzip is broken (${messageOf(error)})`);
  }
  return bytes.length > MAX_UNPACKED_BYTES ? refuse('it is over 4 MiB unpacked') : bytes;
}

/** False also for a source that is too large or too damaged to tell. */
export function isBrokenGzip(source: string): boolean {
  try {
    gunzipSync(decodeContents(source, '', 'the file'), { maxOutputLength: MAX_UNPACKED_BYTES });
    return false;
  } catch (error) {
    return !(error instanceof RangeError || error instanceof PoolwardenError);
  }
}

// Decodes to bytes, because gzipped content is not UTF-8. A "+" stays a plus sign, and is not a space.
function percentDecode(payload: string): Buffer {
  const raw = Buffer.from(payload).toString('latin1');
  return Buffer.from(
    raw.replace(/%(..)/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16))),
    'latin1',
  );
}
