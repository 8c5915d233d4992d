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
