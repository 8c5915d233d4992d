import { MAX_DEPTH } from '../../../shared/yaml.ts';
import { headOfLine, isBlankOrComment, nextLine, type Range, skipIndent } from './lines.ts';

/** One document of a file. */
export interface Section extends Range {
  /** Set if it is JSON, and has items. */
  jsonItems?: JsonItems;
  /**
   * Set if no `---` separates it from its neighbour, and only a repeated `apiVersion` or `kind` showed the boundary.
   */
  isAppended?: boolean;
}

const BYTE_ORDER_MARK = '\ufeff';
const TYPE_KEY = /^(apiVersion|kind):(?=\s|$)/;
const MARKDOWN_FENCE = /^```\w*$/;
const COMMAND = /(^|[\s$#%>])(oc|kubectl|omc|omg)(\.exe)? /;
const PROMPT = /^(\[[^\]"]*@[^\]"]*\]|PS [^>]*|(\([\w.-]+\) )?[^\s"]*|\S+:\S+ \S+|\S+@\S+ \S+ )[$#%>❯]( |$)/;

/** A line of a terminal, such as `[me@host ~]$ oc get mcp -o yaml`. It cannot be a line of a Kubernetes object. */
function isShellLine(line: string): boolean {
  if (/^([-#"'{&!|\s]|\[[\s"{[])|:(\s|$)/.test(line)) return false;
  return COMMAND.test(line) || PROMPT.test(line);
}

/**
 * Cuts a file into documents without parsing it, so that only one has to be parsed at a time. People also append the
 * outputs of several commands, and copy the prompts with them. All of that shows in the lines that are not indented.
 */
export function* sectionsOf(bytes: Buffer): Generator<Section> {
  let section = begin(0);
  let endOfLine = 0;
  for (let at = 0; at < bytes.length; ) {
    // One line may hold any number of JSON documents.
    if (at >= endOfLine) endOfLine = nextLine(bytes, at);
    const cut = cutAtLine(bytes, { start: at, end: endOfLine }, section);
    if (cut) {
      yield* cut.finished;
      section = cut.next;
    }
    at = cut?.resumeAt ?? endOfLine;
  }
  yield { ...section, end: bytes.length };
}

type OpenSection = Omit<Section, 'end'> & { hasContent: boolean; typeKeys: Set<string> };

/** A boundary between documents. Reading goes on at `resumeAt`, or else with the next line. */
interface Cut {
  finished: Section[];
  next: OpenSection;
  resumeAt?: number;
}

function begin(start: number): OpenSection {
  return { start, hasContent: false, typeKeys: new Set() };
}

/** Returns the boundary that a line shows. Without one, the line is noted in `section`. */
function cutAtLine(bytes: Buffer, { start, end }: Range, section: OpenSection): Cut | undefined {
  const indented = skipIndent(bytes, start);
  if (section.hasContent && indented > start) return undefined;
  if (bytes[start] === 0xef && bytes.toString('utf8', start, start + 3) === BYTE_ORDER_MARK) {
    // A file began here, before several were joined.
    const resumeAt = start + Buffer.byteLength(BYTE_ORDER_MARK);
    return { finished: [{ ...section, end: start }], next: begin(resumeAt), resumeAt };
  }
  const line = headOfLine(bytes, start, end);
  const opensFlow = (!section.hasContent || section.typeKeys.size > 0) && /^\s*[{[]/.test(line);
  const json = opensFlow ? outlineJson(bytes, indented) : undefined;
  if (!json) return cutAtText(line, { start, end }, section);
  const earlier = section.hasContent ? [{ ...section, end: start }] : [];
  const finished = [...earlier, { start: indented, end: json.end, jsonItems: json.items }];
  return { finished, next: begin(json.end), resumeAt: json.end };
}

function cutAtText(line: string, { start, end }: Range, section: OpenSection): Cut | undefined {
  if (isShellLine(line) || MARKDOWN_FENCE.test(line) || line === '...')
    return { finished: [{ ...section, end: start }], next: begin(end) };
  if (/^---(\s|$)/.test(line)) {
    const hasContent = !isBlankOrComment(line.slice(3));
    // Directives, which come before the marker, belong to the document after it.
    if (!section.hasContent) return { finished: [], next: { ...section, hasContent } };
    return { finished: [{ ...section, end: start }], next: { ...begin(start), hasContent } };
  }
  const [, typeKey] = TYPE_KEY.exec(line) ?? [];
  if (typeKey && section.typeKeys.has(typeKey)) {
    const next = { start, hasContent: true, typeKeys: new Set([typeKey]), isAppended: true };
    return { finished: [{ ...section, end: start, isAppended: true }], next };
  }
  if (typeKey) section.typeKeys.add(typeKey);
  // A file whose lines end in a carriage return alone is one line here.
  section.hasContent ||= line.includes('\r') || !(isBlankOrComment(line) || line.startsWith('%'));
  return undefined;
}

const [QUOTE, BACKSLASH, COMMA, OPEN_MAP, CLOSE_MAP, OPEN_LIST, CLOSE_LIST] = Buffer.from('"\\,{}[]');
const IS_JSON = new Uint8Array(256);
for (const byte of Buffer.from(' \t\r\n,:+-.0123456789Etruefalsenull')) IS_JSON[byte] = 1;

/** Where the items of a list are: `start` to `end` is inside the brackets, and `cuts` are the commas between them. */
interface JsonItems extends Range {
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
