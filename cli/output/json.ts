import { printable } from '../../shared/text.ts';

/** `JSON.stringify` leaves direction characters and some control characters as they are. Escapes read back the same. */
export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2).replace(/[^\n -~]+/g, printable));
}
