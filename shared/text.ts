import { withoutCredentials } from './credentials.ts';

/** One line in which control and direction characters are spelled out, so that cluster text cannot drive a terminal. */
export function printable(text: string): string {
  return text
    .replace(/[\t\r\n]+/g, ' ')
    .replace(
      /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
      (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
}

/** At most `maxBytes` of UTF-8, cut between characters. */
export function clip(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(maxBytes - 3));
  return `${text.slice(0, read)}...`;
}

/** One argument of a command that a person may paste. */
export function shellWord(word: string): string {
  return /^\w[\w./:=-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function listed(items: string[], most = 10): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** No pattern ever runs on more of a text than this. */
const LONGEST_LINE = 8192;

/**
 * Makes text from the cluster, such as a controller's error, safe to put into a message. Every quote goes through here.
 * Only its first line is kept, because the rest may show the contents of a file. A long line loses its middle, because
 * an error names its cause last. Credentials are hidden, because an error may quote kernel arguments.
 */
export function quoted(text: string, maxBytes = 300): string {
  const start = text.trimStart().slice(0, LONGEST_LINE);
  // In text that was quoted once already, a line break is a backslash and an `n` or `r`.
  const [firstLine = ''] = start.split(/[\n\v\f\r\u0085\u2028\u2029]|(?<!\\)\\+[rn]/, 1);
  // A message ends with a colon and the command that Poolwarden suggests, so a quote must not be able to look like that.
  const harmless = withoutCredentials(firstLine.trimEnd()).replace(
    /(^|:\s+)(oc|kubectl|poolwarden)(?=\s|$)/g,
    '$1"$2"',
  );
  if (firstLine.length === LONGEST_LINE || Buffer.byteLength(harmless) <= maxBytes)
    return clip(harmless, maxBytes) || 'no reason given';
  const half = Math.floor(maxBytes / 2);
  // The cut may fall inside a character, whose remains are dropped.
  const end = Buffer.from(harmless)
    .subarray(-half)
    .toString()
    .replace(/^[\ufffd\s]+/, '');
  return clip(harmless, half) + end;
}

/** Such as "node w-0" or "nodes w-0, w-1". `noun` is the singular. */
export function named(noun: string, names: string[], most: number): string {
  return `${noun}${names.length === 1 ? '' : 's'} ${listed(names, most)}`;
}

/** Joins the sentences that are given, and leaves out the others. */
export function joinSentences(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(' ');
}
