import type { Range } from './lines.ts';

const [QUOTE, BACKSLASH, COMMA, OPEN_MAP, CLOSE_MAP, OPEN_LIST, CLOSE_LIST] = Buffer.from('"\\,{}[]');
const IS_JSON = new Uint8Array(256);
for (const byte of Buffer.from(' \t\r\n,:+-.0123456789Etruefalsenull')) IS_JSON[byte] = 1;

/** Where the items of a list are: `start` to `end` is inside the brackets, and `cuts` are the commas between them. */
export interface JsonItems extends Range {
  cuts: number[];
}

/**
 * Finds the end of the JSON map or list at `start`, and its items: those of the list itself, or of the map's key
 * `items`. It only follows brackets and quotes, and leaves the rest to the parser. Undefined if this is no JSON.
 */
export function outlineJson(bytes: Buffer, start: number): { end: number; items?: JsonItems } | undefined {
  let depth = 0;
  let lastString = start;
  let items: JsonItems | undefined;
  /** The nesting depth of the items. It is set only while the scan is inside their list. */
  let itemDepth: number | undefined;

  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (byte === QUOTE) {
      lastString = at;
      at = closingQuote(bytes, at);
    } else if (byte === OPEN_MAP || byte === OPEN_LIST) {
      depth++;
      if (byte !== OPEN_LIST || items || depth > 2) continue;
      if (depth === 2 && bytes.toString('latin1', lastString, lastString + 7) !== '"items"') continue;
      items = { start: at + 1, end: at + 1, cuts: [] };
      itemDepth = depth;
    } else if (byte === CLOSE_MAP || byte === CLOSE_LIST) {
      if (items && depth === itemDepth) [items.end, itemDepth] = [at, undefined];
      if (--depth === 0) return { end: at + 1, items };
    } else if (byte === COMMA && depth === itemDepth) {
      items?.cuts.push(at);
    } else if (!IS_JSON[byte]) {
      return undefined;
    }
  }
  return undefined;
}

function closingQuote(bytes: Buffer, opening: number): number {
  let at = opening + 1;
  while (at < bytes.length && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
  return at;
}
