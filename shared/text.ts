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

/**
 * Makes a controller's own error text safe to quote in a message. Only its first line is kept, because the rest may
 * show the contents of a file. In text that was quoted once already, a line break is a backslash and an `n` or `r`.
 */
export function quotedReason(reason: string): string {
  const [firstLine = ''] = reason.trim().split(/[\r\n]|\\+[rn]/, 1);
  // A colon followed by a command would be printed as a command that Poolwarden suggests, so the colon is replaced.
  return clip(firstLine, 300).replace(/:\s+(?=(oc|poolwarden)\s)/g, ', ') || 'no reason given';
}

/** Such as "node w-0" or "nodes w-0, w-1". `noun` is the singular. */
export function named(noun: string, names: string[], most: number): string {
  return `${noun}${names.length === 1 ? '' : 's'} ${listed(names, most)}`;
}
