import { countLineEnds, headOfLine, isBlankOrComment, nextLine, type Range, skipIndent } from './lines.ts';
import type { Section } from './sections.ts';

/** A list cut into texts that can each be parsed alone. */
interface LongList {
  /** The document without its items. Its other lines keep their numbers. */
  frame: string;
  /** Each is a list of some items. `line` counts from 0, at the start of the document. */
  batches: Iterable<{ text: string; line: number }>;
}

/** Undefined if the document is no list, or is not laid out as `oc`, `jq` and `yq` write one. */
export function cutList(
  bytes: Buffer,
  section: Section,
  batchBytes: number,
  check: (size: number) => void,
): LongList | undefined {
  const items = section.jsonItems ?? yamlItems(bytes, section);
  if (!items) return undefined;
  const { start, end, cuts } = items;
  check(section.end - section.start - (end - start));

  function* batches(): LongList['batches'] {
    let from = start;
    let line = countLineEnds(bytes.subarray(section.start, start));
    for (const cut of [...cuts, end]) {
      if (cut - from < batchBytes && cut !== end) continue;
      check(cut - from);
      const text = bytes.toString('utf8', from, cut);
      yield { text: section.jsonItems ? `[${text}]` : text, line };
      line += countLineEnds(bytes.subarray(from, cut));
      from = section.jsonItems ? cut + 1 : cut;
    }
  }

  const lineEnds = '\n'.repeat(countLineEnds(bytes.subarray(start, end)));
  const before = bytes.toString('utf8', section.start, start);
  const after = bytes.toString('utf8', end, section.end);
  return { frame: `${before}${section.jsonItems ? '' : ' []'}${lineEnds}${after}`, batches: batches() };
}

const ITEM = /^-(\s|$)/;

/** Whatever belongs to an item is indented further than its dash, so the next line that is not begins another. */
function yamlItems(bytes: Buffer, section: Range): (Range & { cuts: number[] }) | undefined {
  const start = firstItemOf(bytes, section);
  if (start === undefined) return undefined;
  const indent = skipIndent(bytes, start) - start;
  const cuts: number[] = [];
  let at = nextLine(bytes, start);
  for (; at < section.end; at = nextLine(bytes, at)) {
    const content = skipIndent(bytes, at);
    if (content - at > indent) continue;
    const line = headOfLine(bytes, content, nextLine(bytes, at));
    if (content - at === indent && ITEM.test(line)) cuts.push(at);
    else if (!isBlankOrComment(line)) break;
  }
  return { start, end: Math.min(at, section.end), cuts };
}

function firstItemOf(bytes: Buffer, { start, end }: Range): number | undefined {
  // A document may be a bare list, as `yq .items` prints it.
  let expectsItem = true;
  for (let at = start; at < end; at = nextLine(bytes, at)) {
    const line = headOfLine(bytes, at, nextLine(bytes, at));
    if (isBlankOrComment(line) || line === '---') continue;
    if (expectsItem && ITEM.test(line.trimStart())) return at;
    expectsItem = /^items:(\s+#|$)/.test(line);
  }
  return undefined;
}
