import { MAX_DEPTH } from '../../../shared/yaml.ts';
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
 * `items`. It only follows brackets and quotes, and leaves the rest to the parser. Undefined if this is no JSON, or is
 * nested too deep. Each line may be tried as a start, so without that limit the time would grow with the square.
 */
export function outlineJson(bytes: Buffer, start: number): { end: number; items?: JsonItems } | undefined {
  const nesting = new Nesting();
  let lastString = start;
  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (byte === QUOTE) {
      lastString = at;
      at = closingQuote(bytes, at);
    } else if (byte === OPEN_MAP) nesting.depth++;
    else if (byte === OPEN_LIST) nesting.openList(bytes, at, lastString);
    else if (byte === CLOSE_MAP || byte === CLOSE_LIST) {
      nesting.close(at);
      if (nesting.depth === 0) return { end: at + 1, items: nesting.items };
    } else if (byte === COMMA) nesting.comma(at);
    else if (!IS_JSON[byte]) return undefined;
    if (nesting.depth > MAX_DEPTH) return undefined;
  }
  return undefined;
}

/** Follows the brackets, and notes where the items are. */
class Nesting {
  depth = 0;
  items: JsonItems | undefined;
  /** The depth of the items. It is set only while the scan is inside their list. */
  private itemDepth: number | undefined;

  /** `keyAt` is where the last string before the bracket begins. */
  openList(bytes: Buffer, at: number, keyAt: number): void {
    this.depth++;
    if (this.items || this.depth > 2) return;
    if (this.depth === 2 && bytes.toString('latin1', keyAt, keyAt + 7) !== '"items"') return;
    this.items = { start: at + 1, end: at + 1, cuts: [] };
    this.itemDepth = this.depth;
  }

  close(at: number): void {
    if (this.items && this.depth === this.itemDepth) {
      this.items.end = at;
      this.itemDepth = undefined;
    }
    this.depth--;
  }

  comma(at: number): void {
    if (this.depth === this.itemDepth) this.items?.cuts.push(at);
  }
}

function closingQuote(bytes: Buffer, opening: number): number {
  let at = opening + 1;
  while (at < bytes.length && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
  return at;
}
