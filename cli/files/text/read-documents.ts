import * as z from 'zod';
import { decodeText, encodingOf } from '../../../shared/data.ts';
import { PoolwardenError } from '../../../shared/errors.ts';
import { parseDocuments, UnknownAliasError } from '../../../shared/yaml.ts';
import { HEAD_BYTES, MAX_DOCUMENT_BYTES, MIB, overLimit } from '../chunks.ts';
import { countLineEnds, isBlankOrComment, type Range } from './lines.ts';
import { cutList } from './long-list.ts';
import { type Section, sectionsOf } from './sections.ts';

/** V8 frees a string of this size soon. Longer ones pile up until its next full collection. */
const BATCH_BYTES = 64 * 1024;

const list = z.looseObject({ items: z.array(z.unknown()) });
const typed = z.object({ apiVersion: z.string(), kind: z.string() });

/** The items of a long list. They are parsed a few at a time, as they are asked for. */
export class LazyItems {
  readonly items: Iterable<unknown>;

  constructor(items: Iterable<unknown>) {
    this.items = items;
  }
}

/** The documents of a file, one at a time. Where a list is long, `LazyItems` takes the place of its array. */
export function* readDocuments(file: Uint8Array, origin: string, batchBytes = BATCH_BYTES): Generator<unknown> {
  const bytes =
    encodingOf(file) === 'utf-8'
      ? Buffer.from(file.buffer, file.byteOffset, file.length)
      : Buffer.from(decodeText(file));
  let position = 0;
  let line = 1;
  for (const section of sectionsOf(bytes)) {
    line += countLineEnds(bytes.subarray(position, section.start));
    position = section.start;
    let documents: unknown[];
    try {
      documents = parseSection(bytes, section, { origin, line, batchBytes });
    } catch (error) {
      throw strayTextError(bytes, section, origin, line) ?? error;
    }
    // A key that was typed twice by mistake must not cut an object in two.
    if (section.isAppended && !documents.every((document) => typed.safeParse(document).success)) {
      throw new PoolwardenError('BadData', describeRepeatedKey(origin, line));
    }
    yield* documents;
  }
}

function parseSection(
  bytes: Buffer,
  section: Section,
  { origin, line, batchBytes }: { origin: string; line: number; batchBytes: number },
): unknown[] {
  const size = section.end - section.start;
  const checkSize = (partSize: number): void => {
    if (partSize <= MAX_DOCUMENT_BYTES) return;
    const cure =
      'Only a list may be larger, and only if it is not cut off and its items share no YAML aliases. Save the objects again with oc get.';
    throw overLimit(`The document at line ${line} of ${origin}`, `${MAX_DOCUMENT_BYTES / MIB} MiB`, cure);
  };
  const parseWhole = (): unknown[] => {
    checkSize(size);
    return parseDocuments(bytes.toString('utf8', section.start, section.end), origin, line);
  };
  const long = size > batchBytes ? cutList(bytes, section, batchBytes, checkSize) : undefined;
  if (!long) return parseWhole();

  function* parseItems(batches: Iterable<{ text: string; line: number }>): Generator<unknown> {
    let count = 0;
    for (const batch of batches) {
      const items = unlessAliasIsUnknown(batch.text, origin, line + batch.line)?.flat();
      if (!items) return yield* itemsOf(parseWhole()[0]).slice(count);
      count += items.length;
      yield* items;
    }
  }

  const [frame] = unlessAliasIsUnknown(long.frame, origin, line) ?? [];
  const items = new LazyItems(parseItems(long.batches));
  if (Array.isArray(frame)) return [items];
  const { data } = list.safeParse(frame);
  return data ? [{ ...data, items }] : parseWhole();
}

/** An alias may name an anchor in another part of the list, which then has to be parsed whole. */
function unlessAliasIsUnknown(text: string, origin: string, line: number): unknown[] | undefined {
  try {
    return parseDocuments(text, origin, line);
  } catch (error) {
    if (error instanceof UnknownAliasError) return undefined;
    throw error;
  }
}

function itemsOf(document: unknown): unknown[] {
  return Array.isArray(document) ? document : list.parse(document).items;
}

/**
 * Finds a better error for a document that cannot be parsed because of pasted text. After a title or a prompt, the
 * parser blames the next line, which is not at fault.
 */
function strayTextError(bytes: Buffer, { start, end }: Range, origin: string, firstLine: number): Error | undefined {
  const lines = bytes.toString('utf8', start, Math.min(end, start + HEAD_BYTES)).split('\n');
  const refuse = (index: number, problem: string): Error =>
    new PoolwardenError('BadData', `${origin} is not valid YAML or JSON: line ${firstLine + index} ${problem}`);

  const pasted = lines.findIndex((line) => /^[ -]*([\w./"-]+:)?\u00a0/.test(line));
  if (pasted >= 0)
    return refuse(
      pasted,
      'has a no-break space, which often comes from text copied from a web page. Replace it with an ordinary space.',
    );

  const first = lines.findIndex((line) => !isBlankOrComment(line) && !line.startsWith('---'));
  const isYaml = /^\s*([-%&!?{[]|("[^"]*"|'[^']*'|\S+)\s*:(\s|$))/.test(lines[first] ?? '');
  if (isYaml || !lines.some((line) => /^(apiVersion:|kind:|\{)/.test(line))) return undefined;
  return refuse(first, 'is other text, such as a shell prompt, a title or a log message. Remove that line.');
}

function describeRepeatedKey(origin: string, line: number): string {
  return (
    `${origin} repeats the key apiVersion or kind, but the part from line ${line} is not a whole object. ` +
    'If the file joins the outputs of several commands, one of them is cut off, so save it again. ' +
    'Otherwise remove the repeated key.'
  );
}
