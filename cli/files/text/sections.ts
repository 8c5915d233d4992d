import { type JsonItems, outlineJson } from './json-outline.ts';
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
    let end = endOfLine;
    const indented = skipIndent(bytes, at);
    if (section.hasContent && indented > at) {
      at = end;
      continue;
    }
    const line = headOfLine(bytes, at, end);
    const [, typeKey] = TYPE_KEY.exec(line) ?? [];
    const opensFlow = (!section.hasContent || section.typeKeys.size > 0) && /^\s*[{[]/.test(line);
    const json = opensFlow ? outlineJson(bytes, indented) : undefined;

    if (bytes[at] === 0xef && bytes.toString('utf8', at, at + 3) === BYTE_ORDER_MARK) {
      // A file began here, before several were joined.
      end = at + Buffer.byteLength(BYTE_ORDER_MARK);
      yield { ...section, end: at };
      section = begin(end);
    } else if (json) {
      if (section.hasContent) yield { ...section, end: at };
      yield { start: indented, end: json.end, jsonItems: json.items };
      end = json.end;
      section = begin(end);
    } else if (isShellLine(line) || MARKDOWN_FENCE.test(line) || line === '...') {
      yield { ...section, end: at };
      section = begin(end);
    } else if (/^---(\s|$)/.test(line)) {
      // Directives, which come before the marker, belong to the document after it.
      if (section.hasContent) {
        yield { ...section, end: at };
        section = begin(at);
      }
      section.hasContent = !isBlankOrComment(line.slice(3));
    } else if (typeKey && section.typeKeys.has(typeKey)) {
      yield { ...section, end: at, isAppended: true };
      section = { start: at, hasContent: true, typeKeys: new Set([typeKey]), isAppended: true };
    } else {
      if (typeKey) section.typeKeys.add(typeKey);
      // A file whose lines end in a carriage return alone is one line here.
      section.hasContent ||= line.includes('\r') || !(isBlankOrComment(line) || line.startsWith('%'));
    }
    at = end;
  }
  yield { ...section, end: bytes.length };
}

function begin(start: number): Omit<Section, 'end'> & { hasContent: boolean; typeKeys: Set<string> } {
  return { start, hasContent: false, typeKeys: new Set() };
}
