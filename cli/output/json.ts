import { printable } from '../../shared/text.ts';

export function printJson(value: unknown): void {
  printEscaped(JSON.stringify(value, null, 2));
}

/** For a stream of values, which a program reads line by line. */
export function printJsonLine(value: unknown): void {
  printEscaped(JSON.stringify(value));
}

/**
 * `JSON.stringify` does not escape direction characters and some control characters, which could drive a terminal. This
 * escapes them too. A JSON parser reads the same value either way.
 */
function printEscaped(json: string): void {
  console.log(json.replace(/[^\n -~]+/g, printable));
}
