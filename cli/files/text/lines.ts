const NEWLINE = 0x0a;
/** No key, prompt or marker that the loader looks for is longer. */
const MAX_LINE_HEAD = 500;

/** From `start`, up to but not including `end`. */
export interface Range {
  start: number;
  end: number;
}

export function nextLine(bytes: Buffer, position: number): number {
  return bytes.indexOf(NEWLINE, position) + 1 || bytes.length;
}

export function headOfLine(bytes: Buffer, start: number, end: number): string {
  return bytes.toString('utf8', start, Math.min(end, start + MAX_LINE_HEAD)).trimEnd();
}

export function isBlankOrComment(line: string): boolean {
  return /^\s*(#|$)/.test(line);
}

export function countLineEnds(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) count++;
  return count;
}

/** The position of the first byte that is neither a space nor a tab. */
export function skipIndent(bytes: Buffer, start: number): number {
  let at = start;
  while (bytes[at] === 0x20 || bytes[at] === 0x09) at++;
  return at;
}
